package io.tbon.cli.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class PrelinkedJarsIT {
    private static final Path LIB = Path.of("target/lib");

    /** A JVM does not verify what is on its boot class path. Listing a class's methods makes it do so here. */
    @Test
    void everyRewrittenClassPassesTheVerifier() throws Exception {
        List<String> names = rewrittenClasses();
        assertThat(names).anyMatch(name -> name.startsWith("io.aeron.") && name.contains("$$Lambda"));
        URL[] path = {LIB.resolve("tbon.jar").toUri().toURL()};

        try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            for (String name : names) {
                assertThat(loader.loadClass(name).getDeclaredMethods()).isNotNull();
            }
        }
    }

    private static List<String> rewrittenClasses() throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(LIB, Prelinker.JARS)) {
            for (Path jar : jars) {
                try (ZipFile zip = new ZipFile(jar.toFile())) {
                    zip.stream()
                            .map(ZipEntry::getName)
                            .filter(name -> name.endsWith(".class") && !name.contains("-"))
                            .forEach(
                                    name -> names.add(name.replace(".class", "").replace('/', '.')));
                }
            }
        }
        return names;
    }
}
