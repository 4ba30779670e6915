package io.tbon.job.internal.output;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.APPEND;

import io.tbon.Payload;
import io.tbon.job.Output;
import io.tbon.job.Redirection;
import io.tbon.job.internal.shared.DescriptorPaths;
import io.tbon.job.internal.shared.PathBytes;
import io.tbon.job.internal.shared.RawText;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link Redirection}. File names are strings of one char a byte. One thread uses it. */
public final class Redirector implements Closeable {
    private static final Pattern ESCAPE = Pattern.compile("%(?:([1-9]?)([rn])|.?)", Pattern.DOTALL);
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSS ", Locale.ROOT);
    private static final int MAX_OPEN_FILES = 128;
    private static final int NOBODY = -1;

    private final Redirection how;
    private final long job;
    private final OutputStream out;
    private final OutputStream err;
    private final Lines outLines = new Lines();
    private final Lines errLines = new Lines();
    private final Map<String, Integer> hostNumbers = new HashMap<>();
    private final Map<String, String> firstNames = new HashMap<>();
    private final Map<Object, String> namesByInode = new HashMap<>();
    private final Map<String, Lines> files = new HashMap<>();
    private final Map<String, OutputStream> open = new LinkedHashMap<>(16, 0.75f, true);

    /** One destination's last line, which a rank may have left unfinished. */
    private final class Lines {
        private int owner = NOBODY;

        void write(Output piece, OutputStream to) throws IOException {
            if (owner != NOBODY && owner != piece.rank()) {
                to.write('\n');
            }
            if (how.timestamps()) {
                stamp(piece.bytes().toArray(), owner != piece.rank()).writeTo(to);
            } else {
                piece.bytes().writeTo(to);
            }
            owner = Labels.endsLine(piece.bytes()) ? NOBODY : piece.rank();
        }
    }

    /** A standard stream. Opened again by its name it would have an offset of its own, and later writes would overlap. */
    private static final class KeptOpen extends FileOutputStream {
        KeptOpen(FileDescriptor stream) {
            super(stream);
        }

        @Override
        public void close() {
            // The process goes on using it.
        }
    }

    public Redirector(Redirection how, long job, OutputStream out, OutputStream err) {
        this.job = job;
        this.how = how;
        this.out = out;
        this.err = err;
        how.hosts().forEach(host -> hostNumbers.putIfAbsent(host, hostNumbers.size()));
    }

    /** Throws {@link IllegalArgumentException} if the pattern has an unknown escape. */
    public static void check(Payload pattern, List<String> hosts) {
        expand(pattern, 0, 0, hosts.isEmpty() ? null : hosts.get(0), 0);
    }

    public void write(List<Output> batch) throws IOException {
        for (Output piece : batch) {
            boolean isOut = piece.stream() == Output.Stream.STDOUT;
            String name = nameOf(isOut ? how.stdout() : how.stderr(), piece.rank());
            if (!name.isEmpty()) {
                String first = begin(name);
                Objects.requireNonNull(files.get(first)).write(piece, open(first));
            }
            if (name.isEmpty() || how.tee()) {
                (isOut ? outLines : errLines).write(piece, isOut ? out : err);
            }
        }
        out.flush();
        err.flush();
    }

    /** Empties the files of those among so many ranks that have written nothing, so that none is left from before. */
    public void touch(int ranks) throws IOException {
        for (Payload pattern : List.of(how.stdout(), how.stderr())) {
            for (int rank = 0; rank < ranks && !pattern.isEmpty(); rank++) {
                begin(nameOf(pattern, rank));
            }
        }
    }

    @Override
    public void close() throws IOException {
        while (!open.isEmpty()) {
            closeOldest();
        }
    }

    /** Empties a file that is new to this job. Returns the name by which it came first, as {@code log} may have for {@code ./log}. */
    private String begin(String name) throws IOException {
        String first = firstNames.get(name);
        if (first == null) {
            Path path = pathOf(name);
            first = Files.isRegularFile(path) ? namesByInode.get(inodeOf(path)) : null;
            // A file that was removed meanwhile has freed its inode.
            if (first == null || !Files.exists(pathOf(first)) || !Files.isSameFile(pathOf(first), path)) {
                first = name;
                open(name);
                files.put(name, new Lines());
                namesByInode.put(inodeOf(path), name);
            }
            firstNames.put(name, first);
        }
        return first;
    }

    private static Object inodeOf(Path file) throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }

    private static Path pathOf(String name) {
        return PathBytes.toPath(RawText.bytes(name));
    }

    private OutputStream open(String name) throws IOException {
        OutputStream file = open.get(name);
        if (file == null) {
            if (open.size() == MAX_OPEN_FILES) {
                closeOldest();
            }
            Path path = pathOf(name);
            try {
                if (path.getParent() != null && !Files.isDirectory(path.getParent())) {
                    Files.createDirectories(path.getParent());
                }
                file = switch (DescriptorPaths.requirePassed(path)) {
                    case DescriptorPaths.NONE ->
                        files.containsKey(name) ? Files.newOutputStream(path, APPEND) : Files.newOutputStream(path);
                    case 1 -> new KeptOpen(FileDescriptor.out);
                    case 2 -> new KeptOpen(FileDescriptor.err);
                    default -> Files.newOutputStream(path, APPEND);
                };
            } catch (AccessDeniedException e) {
                throw new IOException(e.getFile() + ": permission denied", e);
            } catch (NoSuchFileException e) {
                throw new IOException(e.getFile() + ": no such directory, and it cannot be made", e);
            } catch (FileAlreadyExistsException e) {
                throw new IOException(e.getFile() + ": not a directory", e);
            }
            open.put(name, file);
        }
        return file;
    }

    private void closeOldest() throws IOException {
        Iterator<OutputStream> oldestFirst = open.values().iterator();
        OutputStream oldest = oldestFirst.next();
        oldestFirst.remove();
        oldest.close();
    }

    private static ByteArrayOutputStream stamp(byte[] text, boolean atLineStart) {
        @SuppressWarnings("JavaTimeDefaultTimeZone") // People compare it with the clock on the wall.
        byte[] time = TIME.format(LocalDateTime.now()).getBytes(US_ASCII);
        ByteArrayOutputStream stamped = new ByteArrayOutputStream();
        for (int i = 0; i < text.length; i++) {
            if (i == 0 ? atLineStart : text[i - 1] == '\n') {
                stamped.writeBytes(time);
            }
            stamped.write(text[i]);
        }
        return stamped;
    }

    /** A spawned rank counts as on the first rank's host. */
    private String nameOf(Payload pattern, int rank) {
        List<String> hosts = how.hosts();
        String host = hosts.isEmpty() ? null : hosts.get(rank >= 0 && rank < hosts.size() ? rank : 0);
        return expand(pattern, job, rank, host, host == null ? 0 : hostNumbers.getOrDefault(host, 0));
    }

    private static String expand(Payload pattern, long job, int rank, @Nullable String host, int hostNumber) {
        return ESCAPE.matcher(RawText.of(pattern)).replaceAll(escape -> {
            boolean isRank = "r".equals(escape.group(2));
            if (isRank || (host != null && escape.group(2) != null)) {
                String format = escape.group(1).isEmpty() ? "%d" : "%0" + escape.group(1) + "d";
                return String.format(Locale.ROOT, format, isRank ? rank : hostNumber);
            } else if (host != null && escape.group().equals("%h")) {
                return Matcher.quoteReplacement(host);
            }
            if (escape.group().equals("%j")) {
                return Long.toString(job);
            } else if (!escape.group().equals("%%")) {
                throw new IllegalArgumentException(
                        "an output pattern can hold %r, the rank, %j, the job's id, and %%, but not " + escape.group());
            }
            return "%";
        });
    }
}
