package io.tbon.job.internal.shared;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tbon.Payload;
import java.nio.file.Path;

/**
 * Bytes as a <em>raw string</em>, which has one char for each and so can be searched and cut whatever their encoding. Arguments,
 * variables and paths stay raw until bytes, text or a path is made of them.
 */
public final class RawText {
    private RawText() {}

    public static String of(Payload bytes) {
        return new String(bytes.toArray(), ISO_8859_1);
    }

    public static Payload bytes(String raw) {
        return Payload.wrap(raw.getBytes(ISO_8859_1));
    }

    /** Returns the raw string of a text's UTF-8. */
    public static String encode(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    public static String decode(String raw) {
        return new String(raw.getBytes(ISO_8859_1), UTF_8);
    }

    /** A plain name stays relative, as the user wrote it. */
    public static Path path(String raw) {
        return raw.chars().allMatch(c -> c < 0x80) ? Path.of(raw) : PathBytes.toPath(bytes(raw));
    }
}
