package io.tbon.job.internal.shared;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.Payload;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/**
 * Converts between a {@link Path} and the bytes that a {@code JobSpec} holds, whatever the locale. A string would spoil
 * a name that the locale cannot spell; a URI is the one way past that. Any thread may call it, and it may block, since
 * Java looks at the file to make its URI.
 */
public final class PathBytes {
    private PathBytes() {}

    /** Returns the path that these bytes name. A relative one starts from this process's directory. */
    public static Path toPath(Payload bytes) {
        boolean absolute = !bytes.isEmpty() && bytes.byteAt(0) == '/';
        String base = absolute ? "file://" : Path.of("").toUri().toString();
        String escaped = HexFormat.of().withPrefix("%").formatHex(bytes.toArray());
        return Path.of(URI.create(base + escaped.replace("%2f", "/")));
    }

    /** Returns the bytes of the absolute path. */
    public static Payload of(Path path) {
        String escaped = path.toUri().getRawPath();
        int end = escaped.length() > 1 && escaped.endsWith("/") ? escaped.length() - 1 : escaped.length();
        String raw = URLDecoder.decode(escaped.substring(0, end).replace("+", "%2B"), ISO_8859_1);
        return RawText.bytes(raw);
    }

    /** Returns the path as it is seen from a directory. It looks at no file. */
    public static Payload resolve(Payload base, Payload path) {
        if (path.isEmpty()) {
            return base;
        }
        if (path.byteAt(0) == '/') {
            return path;
        }
        boolean separated = !base.isEmpty() && base.byteAt(base.length() - 1) == '/';
        return Payload.concat(List.of(base, Payload.of(separated ? "" : "/"), path));
    }
}
