/** Starts the processes of a tree on the hosts of a cluster. */
module io.tbon.bootstrap {
    requires transitive io.tbon.job;
    requires io.tbon.jni;
    requires com.sun.jna;
    requires java.logging;
    requires static io.tbon.codegen;

    exports io.tbon.bootstrap;
}
