package io.tbon.cli.build;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each sample must give the same once it is rewritten as it does when the JVM links it. */
class PrelinkerTest {
    @TempDir
    private Path directory;

    @Test
    void everyTypeIsJoinedAsBefore() throws Exception {
        assertRunsAlike("17", "StringConcatFactory", """
                public interface Sample {
                    static Object run() {
                        return join((byte) -1, (short) 2, 'c', 3, 4L << 40, 0.1f, 0.2, true, null, Thread.State.NEW);
                    }

                    static String join(byte b, short s, char c, int i, long l, float f, double d, boolean z, String t, Object o) {
                        char[] none = null;
                        return "<" + b + s + c + ' ' + i + l + "," + f + d + z + t + o + none + (z ? ">" : t + t);
                    }
                }""");
    }

    @ParameterizedTest
    @ValueSource(strings = {"8", "17"})
    void everyKindOfLambdaDoesAsBefore(String release) throws Exception {
        assertRunsAlike(release, "LambdaMetafactory", """
                import java.util.*;
                import java.util.function.*;

                public class Sample {
                    interface Twice {
                        int once();
                        default IntSupplier twice() { return () -> 2 * once(); }
                    }

                    static class Child extends Sample {
                        Supplier<String> name() { return () -> "child of " + super.name().get() + this.size; }
                    }

                    final long size = 5;
                    private Sample() {}
                    private double half(long n) { return (n + size) / 2.0; }
                    private static long widened(long n) { return n; }
                    Supplier<String> name() { return () -> "parent" + size; }
                    static Runnable constant() { return () -> {}; }

                    @SuppressWarnings("unchecked")
                    public static Object run() {
                        long wide = Long.parseLong("7");
                        double real = wide / 2.0;
                        List<Object> all = new ArrayList<>();
                        Consumer<Object> dropsTheResult = all::add;
                        LongConsumer dropsAWideOne = Sample::widened;
                        dropsAWideOne.accept(1);
                        dropsTheResult.accept(((IntFunction<String>) i -> wide + " " + real + i).apply(1));
                        Sample made = ((Supplier<Sample>) Sample::new).get();
                        all.add(((Function<Integer, Object>) made::half).apply(4));
                        all.add(((ToDoubleFunction<Character>) Sample::widened).applyAsDouble('a'));
                        all.add(((IntToLongFunction) Sample::widened).applyAsLong(-3));
                        all.add(((LongSupplier) Optional.of(6)::get).getAsLong());
                        all.add(((IntFunction<String>) Objects::toString).apply(8));
                        all.add(((ToIntFunction<List<?>>) List::size).applyAsInt(all));
                        all.add(((IntFunction<int[]>) int[]::new).apply(2).length);
                        all.add(((Twice) () -> 21).twice().getAsInt());
                        all.add(new Child().name().get());
                        all.add(constant() == constant());
                        for (Supplier<?> ofOneShape : Arrays.<Supplier<?>>asList(() -> 1, () -> "two", all::size, made::name)) {
                            all.add(ofOneShape.get() instanceof Supplier ? "a supplier" : ofOneShape.get());
                        }
                        try {
                            ((Function<Object, ?>) (Function<?, ?>) (Function<String, ?>) Objects::toString).apply(1);
                        } catch (ClassCastException e) {
                            all.add("checked");
                        }
                        return all;
                    }
                }""");
    }

    @Test
    void recordsAreEqualAndHashAsBefore() throws Exception {
        assertRunsAlike("17", "ObjectMethods", """
                import java.util.*;

                public record Sample(boolean z, byte b, short s, char c, int i, long l, float f, double d, String t) {
                    @Override
                    public String toString() { return ""; }

                    public static Object run() {
                        List<Sample> samples = new ArrayList<>();
                        for (int n = 0; n < 22; n++) {
                            int k = n / 2;
                            samples.add(new Sample(k == 0, (byte) (k == 1 ? -1 : 0), (short) (k == 2 ? -1 : 0),
                                    k == 3 ? 'a' : 'b', k == 4 ? 1 : 0, k == 5 ? 1L << 40 : 0, k == 6 ? Float.NaN : 0,
                                    k == 7 ? -0.0 : 0, k == 8 ? null : new String("t")));
                        }
                        List<Object> all = new ArrayList<>();
                        for (Sample one : samples) {
                            all.addAll(List.of(one.hashCode(), one.equals(null), one.equals("t")));
                            for (Sample other : samples) {
                                all.add(one.equals(other));
                            }
                        }
                        return all;
                    }
                }""");
    }

    private void assertRunsAlike(String release, String linker, String source) throws Exception {
        Map<String, byte[]> original = compile(release, source);
        Map<String, byte[]> rewritten = Prelinker.rewrite(original);

        assertThat(original.values()).anyMatch(bytes -> new String(bytes, ISO_8859_1).contains(linker));
        assertThat(rewritten.values()).noneMatch(bytes -> new String(bytes, ISO_8859_1).contains(linker));
        assertThat(run(rewritten)).isEqualTo(run(original));
    }

    private Map<String, byte[]> compile(String release, String source) throws IOException {
        Path file = Files.writeString(directory.resolve("Sample.java"), source);
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        assertThat(javac.run(System.out, System.err, "-Xlint:-options", "--release", release, file.toString()))
                .isZero();
        Map<String, byte[]> classes = new HashMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*.class")) {
            for (Path made : files) {
                classes.put(made.getFileName().toString(), Files.readAllBytes(made));
            }
        }
        return classes;
    }

    private static Object run(Map<String, byte[]> classes) throws ReflectiveOperationException {
        ClassLoader loader = new ClassLoader() {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                byte[] bytes = classes.get(name + ".class");
                if (bytes == null) {
                    throw new ClassNotFoundException(name);
                }
                return defineClass(name, bytes, 0, bytes.length);
            }
        };
        return loader.loadClass("Sample").getMethod("run").invoke(null);
    }
}
