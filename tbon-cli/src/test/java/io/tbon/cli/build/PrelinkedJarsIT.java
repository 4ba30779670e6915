package io.tbon.cli.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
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
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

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

    /** A lambda may capture what its class cannot name, and the cast that replaces that would fail only when it runs. */
    @Test
    void everyCastOfALambdaIsToAClassThatItCanReach() throws Exception {
        URL[] path = {LIB.resolve("tbon.jar").toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            for (String name : rewrittenClasses()) {
                for (String type : castsOfLambdas(loader.getResourceAsStream(name.replace('.', '/') + ".class"))) {
                    Class<?> cast = Class.forName(type.replace('/', '.'), false, loader);
                    assertThat(cast.getPackageName()
                                            .equals(loader.loadClass(name).getPackageName())
                                    || (cast.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
                            .as("%s reaches %s", name, cast)
                            .isTrue();
                }
            }
        }
    }

    private static List<String> castsOfLambdas(InputStream classFile) throws IOException {
        List<String> types = new ArrayList<>();
        MethodVisitor collector = new MethodVisitor(Opcodes.ASM9) {
            @Override
            public void visitTypeInsn(int opcode, String type) {
                types.add(type);
            }
        };
        new ClassReader(classFile)
                .accept(
                        new ClassVisitor(Opcodes.ASM9) {
                            @Override
                            public MethodVisitor visitMethod(
                                    int access, String name, String type, String generic, String[] thrown) {
                                return name.startsWith("linked$") ? collector : null;
                            }
                        },
                        0);
        return types;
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
