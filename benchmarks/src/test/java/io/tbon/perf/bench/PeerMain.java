package io.tbon.perf.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * The program of each host: {@code LIBRARY HOST,HOST... INDEX}. The first host's starts the others over ssh, and prints
 * the median milliseconds of each {@link Round}. The others end when their input does. A wrong answer exits 1.
 */
public final class PeerMain {
    static final String TBON = "tbon";
    static final String JGROUPS = "jgroups";

    /** With less, the hosts of a testnet are still compiling on the cores that they share. */
    private static final int WARM_UP_SECONDS = 9;

    private static final int TIMED_SECONDS = 2;

    private PeerMain() {}

    public static void main(String[] arguments) {
        try {
            String library = arguments[0];
            List<String> hosts = List.of(arguments[1].split(","));
            int index = Integer.parseInt(arguments[2]);
            if (index == 0) {
                lead(library, hosts);
            } else {
                BufferedReader first = new BufferedReader(new InputStreamReader(System.in, UTF_8));
                open(library, hosts, index, first.readLine());
                first.read();
            }
            System.exit(0);
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static Peer open(String library, List<String> hosts, int index, String invitation) throws Exception {
        return library.equals(TBON) ? new TbonPeer(hosts, index, invitation) : new JGroupsPeer(hosts, index);
    }

    private static void lead(String library, List<String> hosts) throws Exception {
        Peer first = open(library, hosts, 0, "");
        List<Process> others = new ArrayList<>();
        for (int index = 1; index < hosts.size(); index++) {
            others.add(start(library, hosts, index, first.invitation()));
        }
        first.awaitEveryone();
        for (Round round : Round.values()) {
            repeat(round, first, hosts.size(), WARM_UP_SECONDS);
        }
        for (Round round : Round.values()) {
            repeat(round, first, hosts.size(), 1);
            System.out.printf(Locale.ROOT, "%s=%.4f%n", round, repeat(round, first, hosts.size(), TIMED_SECONDS));
        }
        for (Process other : others) {
            other.getOutputStream().close();
        }
        for (Process other : others) {
            other.waitFor();
        }
    }

    /** The invitation may hold a secret, so it goes on standard input. */
    private static Process start(String library, List<String> hosts, int index, String invitation) throws IOException {
        List<String> words = new ArrayList<>();
        words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        words.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        words.addAll(List.of("-cp", System.getProperty("java.class.path"), PeerMain.class.getName()));
        words.addAll(List.of(library, String.join(",", hosts), Integer.toString(index)));
        String command = words.stream()
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
        Process ssh = new ProcessBuilder("ssh", hosts.get(index), command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        ssh.getOutputStream().write((invitation + "\n").getBytes(UTF_8));
        ssh.getOutputStream().flush();
        return ssh;
    }

    /** Returns the median milliseconds of a round. */
    private static double repeat(Round round, Peer first, int hosts, int seconds) throws InterruptedException {
        DoubleStream.Builder milliseconds = DoubleStream.builder();
        long endNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        for (long beganNs = System.nanoTime(); beganNs - endNs < 0; beganNs = System.nanoTime()) {
            if (!round.run(first, hosts)) {
                throw new IllegalStateException("a wrong answer to: " + round.what);
            }
            milliseconds.add((System.nanoTime() - beganNs) / 1e6);
        }
        return Trial.median(milliseconds.build().toArray());
    }
}
