/** Measures and predicts which tree is best. */
module io.tbon.perf {
    requires transitive io.tbon.bootstrap;
    requires com.fasterxml.jackson.jr.ob;
    requires commons.math3;
    requires org.apache.commons.csv;
    requires jdk.management;
    requires static io.tbon.codegen;

    exports io.tbon.perf.logp;
    exports io.tbon.perf.replay;
    exports io.tbon.perf.sweep;
    exports io.tbon.perf.tune;
}
