/** A small JNI library that makes TBON faster on Linux. */
module io.tbon.jni {
    requires transitive io.tbon.core;
    requires static com.sun.jna;

    exports io.tbon.jni;

    provides io.tbon.spi.FastPath with
            io.tbon.jni.NativePath;
}
