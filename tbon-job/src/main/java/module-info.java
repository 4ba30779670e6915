/** Starts ranks over a tree. */
module io.tbon.job {
    requires transitive io.tbon.pmi;
    requires io.tbon.jni;
    requires com.sun.jna;
    requires static io.tbon.codegen;

    exports io.tbon.job;
}
