/** Starts ranks over a tree. */
@SuppressWarnings("module") // It exports to modules that are built later.
module io.tbon.job {
    requires transitive io.tbon.pmi;
    requires io.tbon.jni;
    requires com.sun.jna;
    requires static io.tbon.codegen;

    exports io.tbon.job;
    exports io.tbon.job.internal.shared to
            io.tbon.bootstrap,
            io.tbon.job.sqlite;
    exports io.tbon.job.internal.store to
            io.tbon.job.sqlite;

    uses io.tbon.job.internal.store.TableStore.Opener;
}
