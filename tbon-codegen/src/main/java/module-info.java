/** Writes the codec of each message during the build. */
module io.tbon.codegen {
    requires transitive java.compiler;
    requires static org.jspecify;

    exports io.tbon.codegen;
}
