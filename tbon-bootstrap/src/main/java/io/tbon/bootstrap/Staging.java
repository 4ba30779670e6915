package io.tbon.bootstrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Payload;
import io.tbon.internal.shared.ArrayInput;
import io.tbon.job.JobSpec;
import io.tbon.job.Program;
import io.tbon.job.SourceFile;
import io.tbon.job.internal.shared.PathBytes;
import io.tbon.job.internal.shared.Sha256;
import io.tbon.job.internal.shared.StagedName;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Puts a job's programs into one directory of each of its hosts, and has the job run them from there. A copy's name holds a digest of the
 * programs, so whatever replaces it is the same.
 */
final class Staging {
    /** Returns the hosts that failed, with the causes. */
    interface Copier {
        Map<String, String> copy(SourceFile file, Path destination, BrokerSet targets) throws IOException;
    }

    private Staging() {}

    static JobSpec stage(JobSpec job, Path directory, List<Member> brokers, Copier copier) throws IOException {
        BrokerSet targets = job.brokers()
                .orElse(BrokerSet.of(brokers.stream()
                        .filter(member -> member.state() == BrokerState.RUNNING)
                        .mapToInt(Member::broker)
                        .toArray()));
        Map<Path, String> digests = new LinkedHashMap<>();
        for (Program program : job.programs()) {
            Path source = sourceOf(job, program);
            if (!digests.containsKey(source)) {
                digests.put(source, digestOf(source));
            }
        }
        byte[] ofAll = Sha256.start().digest(String.join("", digests.values()).getBytes(ISO_8859_1));
        String version = HexFormat.of().formatHex(ofAll, 0, StagedName.VERSION_BYTES);

        Map<Path, Path> copies = new HashMap<>();
        for (Map.Entry<Path, String> entry : digests.entrySet()) {
            Path source = entry.getKey();
            Path copy = StagedName.of(directory.resolve(source.getFileName()), version, copies.size());
            Digested content = new Digested(source, entry.getValue());
            try (SourceFile file = new SourceFile(copy.getFileName(), content.permissions, content)) {
                check(directory, source, copier.copy(file, copy, targets));
            }
            copies.put(source, copy);
        }
        List<Program> staged = new ArrayList<>();
        for (Program program : job.programs()) {
            List<Payload> words = new ArrayList<>(program.arguments());
            words.set(0, PathBytes.of(Objects.requireNonNull(copies.get(sourceOf(job, program)))));
            staged.add(new Program(words, program.ranks(), program.variables(), program.directory()));
        }
        return job.withPrograms(staged);
    }

    private static String digestOf(Path source) throws IOException {
        try (Digested content = new Digested(source, null)) {
            content.transferTo(OutputStream.nullOutputStream());
            return content.digest;
        }
    }

    private static void check(Path directory, Path source, Map<String, String> failures) {
        Map<String, StringJoiner> hostsByCause = new LinkedHashMap<>();
        failures.forEach((host, cause) -> hostsByCause
                .computeIfAbsent(cause, first -> new StringJoiner(", "))
                .add(host));
        StringJoiner message =
                new StringJoiner("; ", "cannot stage " + source.getFileName() + " in " + directory + " ", "");
        hostsByCause.forEach((cause, hosts) -> message.add("on " + hosts + ": " + cause));
        if (!failures.isEmpty()) {
            throw new InstanceException(message.toString());
        }
    }

    private static Path sourceOf(JobSpec job, Program program) {
        return PathBytes.toPath(PathBytes.resolve(
                job.resolve(program.directory()), program.arguments().get(0)));
    }

    /** A program's bytes, which at their end have a digest of them and its mode. If that is not the expected one, they fail there. */
    private static final class Digested extends ArrayInput {
        private final Set<PosixFilePermission> permissions;
        private final InputStream in;
        private final Path source;
        private final MessageDigest sum;
        private final @Nullable String expected;
        private String digest = "";

        Digested(Path source, @Nullable String expected) throws IOException {
            permissions = Files.getPosixFilePermissions(source);
            if (!Files.isRegularFile(source)) {
                throw new FileSystemException(source.toString(), null, "it is not a regular file");
            }
            in = Files.newInputStream(source);
            this.source = source;
            this.expected = expected;
            sum = Sha256.start();
            sum.update(PosixFilePermissions.toString(permissions).getBytes(ISO_8859_1));
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            int count = in.read(target, offset, length);
            if (count >= 0) {
                sum.update(target, offset, count);
            } else if (digest.isEmpty()) {
                digest = HexFormat.of().formatHex(sum.digest());
                if (expected != null && !expected.equals(digest)) {
                    throw new IOException(source + " changed while it was being staged");
                }
            }
            return count;
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
