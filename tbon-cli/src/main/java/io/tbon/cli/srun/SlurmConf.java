package io.tbon.cli.srun;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.job.internal.shared.RawText;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The site's choices among srun's defaults, from slurm.conf where this host has one. Files that it includes are not read. */
final class SlurmConf {
    /** Outside an allocation there is no site. */
    static final SlurmConf NONE = new SlurmConf(Map.of());

    private static final List<String> PLACES =
            List.of("/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/run/slurm/conf/slurm.conf");
    private static final int MAX_BYTES = 1 << 20;

    private final Map<String, String> values;

    private SlurmConf(Map<String, String> values) {
        this.values = values;
    }

    static SlurmConf read(Map<String, String> environment) {
        String given = environment.get("SLURM_CONF");
        for (String place : given == null ? PLACES : List.of(RawText.decode(given))) {
            if (new File(place).isFile()) {
                try (InputStream in = new FileInputStream(place)) {
                    return parse(new String(in.readNBytes(MAX_BYTES), ISO_8859_1));
                } catch (IOException unreadable) {
                    return NONE;
                }
            }
        }
        return NONE;
    }

    static SlurmConf parse(String text) {
        Map<String, String> values = new HashMap<>();
        for (String line : text.toLowerCase(Locale.ROOT).split("\n", -1)) {
            String[] setting = line.split("#", 2)[0].split("=", 2);
            if (setting.length == 2) {
                values.put(setting[0].strip(), setting[1].strip());
            }
        }
        return new SlurmConf(values);
    }

    /** Whether srun is known to bind tasks that fill their CPUs. */
    boolean binds() {
        return values.getOrDefault("taskplugin", "").contains("affinity");
    }

    /** Whether srun is known to bind no task. */
    boolean neverBinds() {
        return values.containsKey("taskplugin") && !binds();
    }

    boolean killsOnBadExit() {
        return values.getOrDefault("killonbadexit", "0").equals("1");
    }

    boolean packsNodes() {
        return values.getOrDefault("selecttypeparameters", "").contains("cr_pack_nodes");
    }
}
