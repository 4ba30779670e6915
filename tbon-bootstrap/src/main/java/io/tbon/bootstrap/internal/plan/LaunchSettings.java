package io.tbon.bootstrap.internal.plan;

import io.tbon.OverlayBuilder;
import io.tbon.bootstrap.internal.hosts.BootMethod;
import io.tbon.bootstrap.internal.hosts.HostEntry;
import io.tbon.bootstrap.internal.hosts.NodeNames;
import io.tbon.bootstrap.internal.hosts.SlurmSteps;
import io.tbon.bootstrap.internal.net.SshCommand;
import io.tbon.codegen.Message;
import io.tbon.internal.shared.settings.TreeSettings;
import io.tbon.job.JobSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What every process of an instance does alike. The builder fills one in, and nothing changes a plan's copy. */
@Message
public final class LaunchSettings {
    /** The launch fanout with which each process starts its children in the tree. */
    public static final int ALONG_TREE = -1;

    public static final int DEFAULT_FANOUT = 32;

    public BootMethod boot = BootMethod.LOCAL;
    public TreeSettings tree = TreeSettings.DEFAULT;

    /** How many processes each starts. With 0 the root starts them all. */
    public int launchFanout = DEFAULT_FANOUT;

    /** An interface or a subnet, or empty for the route to the parent. */
    public String iface = "";

    public List<String> sshCommand = SshCommand.DEFAULT;
    public String remoteJava = "";

    /** All that follows {@code java} in a daemon's command. */
    public List<String> daemonArguments = List.of();

    /** For each set-up, the name of its class and then its arguments. */
    public final List<List<String>> setups = new ArrayList<>();

    /** Runs those set-ups, and any that only this process has. Each process makes its own. */
    public transient @Nullable Consumer<OverlayBuilder> setUp;

    /** Whether the embedder gave a set-up as an object. */
    public transient boolean hasSetupObjects;

    /** What the embedder and a daemon add to the job services of this process. */
    public transient JobSettings jobSettings = JobSettings.DEFAULT;

    /** Whether processes may join and leave while the instance runs. */
    public boolean elastic;

    public boolean debug;
    public boolean warmUpForJobs;

    /** The caller's system properties that stay off a daemon's command line. */
    public Map<String, String> properties = Map.of();

    /** The hosts that the scheduler's launcher is to reach. Only the root needs them. */
    public transient NodeNames nodes = NodeNames.NONE;

    /** What srun must be told for those hosts, where it is the launcher. */
    transient @Nullable SlurmSteps steps;

    /** The site of a listed host, which the instance knows by this name. */
    Site siteOf(HostEntry host, String name, int machine) {
        String node = nodeOf(host.name(), host.user());
        String port = host.options().get("port");
        List<String> options = List.of();
        if (node.isEmpty() && port != null) {
            options = List.of("-p", port);
        } else if (steps != null) {
            options = steps.optionsFor(node);
        }
        return new Site(name, host.user() == null ? "" : host.user(), machine, options, host.givenSlots());
    }

    /** The scheduler's name for a host, or an empty string if ssh must serve, as it must for another user. */
    String nodeOf(String host, @Nullable String user) {
        return user == null || user.isEmpty() || user.equals(System.getProperty("user.name")) ? nodes.of(host) : "";
    }

    /** A copy that later changes to this one do not reach. */
    public LaunchSettings copy() {
        return LaunchSettingsCodec.copy(this);
    }

    /** Throws {@link IllegalArgumentException} if a process that is launched would lack one of the embedder's set-ups. */
    public void checkSetupsCanTravel() {
        if (hasSetupObjects) {
            throw new IllegalArgumentException(
                    "a Setup that is given as an object cannot reach the processes that the instance launches; give its class");
        }
    }
}
