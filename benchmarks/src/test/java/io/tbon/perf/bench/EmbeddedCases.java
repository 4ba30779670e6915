package io.tbon.perf.bench;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** TBON as a library, with one warm JVM on each of 8 hosts, beside JGroups. Both encrypt. */
final class EmbeddedCases {
    private static final int HOSTS = 8;

    private EmbeddedCases() {}

    static void addTo(Map<String, Trial.Case> cases) {
        cases.put("embedded", ClusterCases.onTestnet(EmbeddedCases::run, "-n", Integer.toString(HOSTS), "--"));
    }

    private static void run(Trial trial) throws IOException {
        Path directory = Files.createTempDirectory("tbon-benchmark");
        Path keys = directory.resolve("keys");
        try {
            Command.of(Checkout.java().resolveSibling("keytool"), "-genkeypair", "-keyalg", "EC", "-dname", "CN=host")
                    .with("-storepass", JGroupsPeer.KEYS_PASSWORD, "-keystore", keys)
                    .run()
                    .succeeded();
            Shell.Run ours = measure(trial, PeerMain.TBON, keys);
            Shell.Run theirs = measure(trial, PeerMain.JGROUPS, keys);
            for (Round round : Round.values()) {
                String field = round.name();
                trial.table()
                        .ratio(
                                trial.name(),
                                round.what,
                                ours.field(field),
                                "JGroups over TLS",
                                theirs.field(field),
                                round.target);
            }
        } finally {
            Files.deleteIfExists(keys);
            Files.delete(directory);
        }
    }

    /** Each figure is a median of many rounds already, so it is measured once, whatever the number of runs. */
    private static Shell.Run measure(Trial trial, String library, Path keys) {
        String command = "\"$JAVA\" --add-opens=java.base/jdk.internal.misc=ALL-UNNAMED"
                + " -Djava.util.logging.config.file=/dev/null"
                + " -D" + JGroupsPeer.KEYS_PROPERTY + "='" + keys + "'"
                + " -cp '" + System.getProperty("java.class.path") + "' "
                + String.join(" ", PeerMain.class.getName(), library, ClusterCases.hosts(HOSTS), "0");
        return trial.shell().run(command, Round.REQUEST.name());
    }
}
