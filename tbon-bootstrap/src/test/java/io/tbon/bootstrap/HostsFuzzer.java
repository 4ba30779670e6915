package io.tbon.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;

/** Any bytes, as a host list, a host file or Slurm's variables, give plain names or a refusal of one line. */
public final class HostsFuzzer {

    private HostsFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        String text = new String(input, UTF_8);
        check(() -> Hosts.parse(text));
        check(() -> Hosts.allocation(Map.of("SLURM_JOB_NODELIST", "n[1-9]", "SLURM_TASKS_PER_NODE", text))
                .orElseThrow());
        Path file = Files.createTempFile("hosts", ".txt");
        try {
            Files.write(file, input);
            check(() -> Hosts.read(file));
        } finally {
            Files.delete(file);
        }
    }

    private static void check(Supplier<Hosts> reader) {
        Hosts hosts;
        try {
            hosts = reader.get();
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal).isExactlyInstanceOf(IllegalArgumentException.class);
            assertThat(refusal.getMessage()).isNotBlank().doesNotContain("\n").hasSizeLessThan(900);
            return;
        }
        int slots = 0;
        for (Host host : hosts.list()) {
            if (!isPlain(host.name()) || (host.user() != null && !isPlain(host.user()))) {
                throw new AssertionError("accepted " + host);
            }
            slots += host.slots();
        }
        assertThat(hosts.slotOrder()).hasSize(slots);
    }

    /** A list may name a million hosts, and the fuzzer's hooks would make a regular expression too slow for that. */
    private static boolean isPlain(String name) {
        for (char c : name.toCharArray()) {
            if (c >= 128 || !(Character.isLetterOrDigit(c) || c == '_' || c == '.' || c == ':' || c == '-')) {
                return false;
            }
        }
        return !name.isEmpty() && name.length() <= 255 && name.charAt(0) != '-';
    }
}
