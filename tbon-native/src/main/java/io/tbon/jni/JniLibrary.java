package io.tbon.jni;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Loads the C library, once. Except for those of {@code Libc}, no native method of this module may be called unless
 * {@link #isLoaded}.
 *
 * <p>The system property {@code tbon.native} is {@code off}, or a directory that holds the library. Otherwise the
 * library is unpacked from the jar.
 */
public final class JniLibrary {
    private static final String FILE = "libtbon-" + System.getProperty("os.arch") + ".so";
    private static final @Nullable String ABSENCE = load(System.getProperty("tbon.native", ""));

    private JniLibrary() {}

    /** Whether native methods can be called. */
    public static boolean isLoaded() {
        return ABSENCE == null;
    }

    /** Why the library is not loaded, or null if it is. */
    static @Nullable String absence() {
        return ABSENCE;
    }

    static @Nullable String load(String setting) {
        if (setting.equals("off")) {
            return "tbon.native is off";
        } else if (!"Linux".equals(System.getProperty("os.name"))) {
            return "the library is for Linux";
        }
        try {
            File installed = new File(setting, FILE);
            if (setting.isEmpty() || !installed.isFile()) {
                return loadFromJar();
            }
            System.load(installed.getAbsolutePath());
            return null;
        } catch (IOException | UnsatisfiedLinkError | IllegalCallerException e) {
            return "cannot load " + FILE + ": " + e.getMessage();
        }
    }

    /** The file is new, only its owner can write it, and it is gone once it is mapped. */
    private static @Nullable String loadFromJar() throws IOException {
        try (InputStream packed = JniLibrary.class.getResourceAsStream(FILE)) {
            if (packed == null) {
                return "this build has no " + FILE;
            }
            Path file = Files.createTempFile("libtbon-", ".so");
            try {
                try (OutputStream out = Files.newOutputStream(file)) {
                    packed.transferTo(out);
                }
                System.load(file.toAbsolutePath().toString());
                return null;
            } finally {
                Files.delete(file);
            }
        }
    }
}
