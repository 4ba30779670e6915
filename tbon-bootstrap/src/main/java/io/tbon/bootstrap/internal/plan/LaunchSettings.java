package io.tbon.bootstrap.internal.plan;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.Transport;
import io.tbon.bootstrap.Boot;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.bootstrap.internal.net.SshCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What every process of an instance does alike. The builder fills one in, and nothing changes a plan's copy. */
@SuppressWarnings("EnumOrdinal") // Both ends check that they are of one version.
public final class LaunchSettings {
    public Boot boot = Boot.LOCAL;
    public Transport transport = Transport.IPC;

    /** How many processes each starts, as {@link InstanceBuilder#launchFanout} takes it. */
    public int launchFanout = InstanceBuilder.DEFAULT_LAUNCH_FANOUT;

    /** An interface or a subnet, or empty for the route to the parent. */
    public String iface = "";

    /** Both 0 for any port. */
    public int lowestPort;

    public int highestPort;

    /** 0 for the overlay's default. */
    public int mtuBytes;

    public Duration startTimeout = Duration.ofSeconds(60);
    public Duration lostAfter = Duration.ofSeconds(30);
    public Duration shutdownTimeout = Duration.ofSeconds(10);
    public Duration linkDelay = Duration.ZERO;
    public List<String> sshCommand = SshCommand.DEFAULT;
    public String remoteJava = "";

    /** All that follows {@code java} in a daemon's command. */
    public List<String> daemonArguments = List.of();

    /** For each set-up, the name of its class and then its arguments. */
    public final List<List<String>> setups = new ArrayList<>();

    /** Whether processes may join and leave while the instance runs. */
    public boolean elastic;

    /** How many processes must join before it runs, or 0 for all. */
    public int quorum;

    /** How long to wait for a root that has gone, or zero. */
    public Duration awaitRoot = Duration.ZERO;

    public boolean debug;
    public boolean warmUpForJobs;

    /** A copy that later changes to this one do not reach. */
    public LaunchSettings copy() {
        PayloadWriter out = Payload.writer();
        write(out);
        return read(out.build().reader());
    }

    void write(PayloadWriter out) {
        out.putInt(boot.ordinal()).putInt(transport.ordinal()).putInt(launchFanout);
        out.putString(iface).putInt(lowestPort).putInt(highestPort).putInt(mtuBytes);
        out.putLong(startTimeout.toNanos()).putLong(lostAfter.toNanos());
        out.putLong(shutdownTimeout.toNanos()).putLong(linkDelay.toNanos());
        out.putString(remoteJava).putBoolean(debug).putBoolean(warmUpForJobs);
        out.putBoolean(elastic).putInt(quorum).putLong(awaitRoot.toNanos());
        writeWords(out, sshCommand);
        writeWords(out, daemonArguments);
        out.putInt(setups.size());
        for (List<String> setup : setups) {
            writeWords(out, setup);
        }
    }

    static LaunchSettings read(PayloadReader in) {
        LaunchSettings settings = new LaunchSettings();
        settings.boot = Boot.values()[in.getInt()];
        settings.transport = Transport.values()[in.getInt()];
        settings.launchFanout = in.getInt();
        settings.iface = in.getString();
        settings.lowestPort = in.getInt();
        settings.highestPort = in.getInt();
        settings.mtuBytes = in.getInt();
        settings.startTimeout = Duration.ofNanos(in.getLong());
        settings.lostAfter = Duration.ofNanos(in.getLong());
        settings.shutdownTimeout = Duration.ofNanos(in.getLong());
        settings.linkDelay = Duration.ofNanos(in.getLong());
        settings.remoteJava = in.getString();
        settings.debug = in.getBoolean();
        settings.warmUpForJobs = in.getBoolean();
        settings.elastic = in.getBoolean();
        settings.quorum = in.getInt();
        settings.awaitRoot = Duration.ofNanos(in.getLong());
        settings.sshCommand = readWords(in);
        settings.daemonArguments = readWords(in);
        for (int left = in.getInt(); left > 0; left--) {
            settings.setups.add(readWords(in));
        }
        return settings;
    }

    private static void writeWords(PayloadWriter out, List<String> words) {
        out.putInt(words.size());
        for (String word : words) {
            out.putString(word);
        }
    }

    private static List<String> readWords(PayloadReader in) {
        List<String> words = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            words.add(in.getString());
        }
        return List.copyOf(words);
    }
}
