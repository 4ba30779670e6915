package io.tbon.job;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.job.internal.shared.PathBytes;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What to run, where and how. Each setting is described on the {@link JobSpecBuilder}.
 *
 * <p>It is immutable, for any thread.
 */
public final class JobSpec {
    /** The most ranks that a job can have. */
    public static final int MAX_RANKS = 16 * 1024 * 1024;

    /** How ranks are dealt to brokers. */
    public enum Mapping {
        /** Consecutive ranks share a broker. */
        BLOCK,
        /** Consecutive ranks go to consecutive brokers. */
        CYCLIC
    }

    /** How ranks reach the key-value exchange. */
    public enum Pmi {
        /** As {@link #FD}, and PMIx too. Its server is started only when a rank connects to it. */
        AUTO,
        /** PMI-1 and PMI-2 on the descriptor {@code PMI_FD}. */
        FD,
        /** PMI-1 and PMI-2 on the loopback port {@code PMI_PORT}. */
        PORT,
        /** PMIx, through libpmix. */
        PMIX,
        /** Not at all. */
        NONE
    }

    /** Which processors a rank may use. */
    public enum Binding {
        /** All that its broker's process may. */
        NONE,
        /** One core; the ranks of a host take its cores in turn. */
        CORE
    }

    private final JobSpecBuilder settings;

    JobSpec(JobSpecBuilder settings) {
        this.settings = settings;
    }

    /** Returns a builder with every default. */
    public static JobSpecBuilder builder() {
        return new JobSpecBuilder();
    }

    /** Reads what {@link #encode()} wrote. */
    public static JobSpec decode(Payload encoded) {
        return JobSpecBuilderCodec.decode(encoded).build();
    }

    /** Returns this specification as bytes, with its environment and directory, for a process of the same version. */
    public Payload encode() {
        return JobSpecBuilderCodec.encode(settings);
    }

    /** Returns a builder that starts from this specification. */
    public JobSpecBuilder toBuilder() {
        return JobSpecBuilderCodec.copy(settings);
    }

    /**
     * Returns a builder for programs that a rank of one of this job's programs spawns. They have that program's directory,
     * and this job's environment and output, but nothing of its placement or binding.
     */
    public JobSpecBuilder toSpawnBuilder(int appnum, List<Program> spawned) {
        return settings.copyForSpawn(appnum, spawned);
    }

    /** Returns the programs in the order of their appnums; none for a mock job. */
    public List<Program> programs() {
        return List.copyOf(settings.programs);
    }

    /** Returns its label, or an empty string. */
    public String name() {
        return settings.name;
    }

    /** Returns its key, or an empty string. */
    public String key() {
        return settings.key;
    }

    public boolean queued() {
        return settings.queued;
    }

    public List<Long> after() {
        return settings.after;
    }

    /** Returns the ranks in all, or 0 if the slots or the ranks a broker decide. */
    public int ranks() {
        return settings.ranks;
    }

    /** Returns the ranks a broker, or 0 if that is not set. */
    public int ranksPerBroker() {
        return settings.ranksPerBroker;
    }

    public Mapping mapping() {
        return settings.mapping;
    }

    public Pmi pmi() {
        return settings.pmi;
    }

    /** Returns the brokers to run on, or nothing for all that are running. */
    public Optional<BrokerSet> brokers() {
        return Optional.ofNullable(settings.brokers);
    }

    public BrokerSet excludedBrokers() {
        return settings.excludedBrokers;
    }

    /** Returns a copy of each slot's broker, in the order that ranks fill them; empty if there are no slots. */
    public int[] slots() {
        return SlotRuns.unpack(settings.slotRuns);
    }

    public boolean label() {
        return settings.label;
    }

    public boolean srunLabels() {
        return settings.srunLabels;
    }

    /** Returns the pattern of the ranks' output files, or an empty payload if output goes to the launcher. */
    public Payload outputFiles() {
        return settings.outputFiles;
    }

    /** Returns the environment that ranks inherit, less what an outer launcher put there. */
    public List<Payload> environment() {
        return settings.environment == null ? List.of() : settings.environment;
    }

    /** Returns the entries that override the environment. */
    public List<Payload> variables() {
        return List.copyOf(settings.variables);
    }

    /** Returns the job's directory, as an absolute path. */
    public Payload directory() {
        return settings.directory;
    }

    /** Returns the absolute path of a file that is named relative to the job's directory. */
    public Payload resolve(Payload path) {
        return PathBytes.resolve(settings.directory, path);
    }

    /** Returns whether ranks are bound to cores. The {@link #placement} tells of any other binding. */
    public Binding binding() {
        return placement().affinity().binding() == Resource.CORE ? Binding.CORE : Binding.NONE;
    }

    public PlacementRules placement() {
        return settings.placement();
    }

    /** Returns the entries that change the inherited environment on a host. */
    public List<Payload> hostVariables(String host) {
        return settings.hostVariables.getOrDefault(host, List.of());
    }

    /** Returns the names of the only variables that a program inherits, or nothing if it inherits all. */
    public Optional<List<String>> inheritedOnly(int appnum) {
        return Optional.ofNullable(settings.inheritedOnly.get(appnum));
    }

    public int inputRank() {
        return settings.inputRank;
    }

    public Optional<TerminalSettings> terminal() {
        return Optional.ofNullable(settings.terminal);
    }

    public boolean lineBreaks() {
        return settings.lineBreaks;
    }

    public boolean exitCodesReported() {
        return settings.exitCodesReported;
    }

    public Optional<Duration> timeout() {
        return Optional.ofNullable(settings.timeout);
    }

    public Duration killGrace() {
        return settings.killGrace;
    }

    public boolean keepGoing() {
        return settings.keepGoing;
    }

    public boolean input() {
        return settings.input;
    }

    public boolean torch() {
        return settings.torch;
    }

    /** Returns 0 for any that is free. */
    public int torchPort() {
        return settings.torchPort;
    }

    public boolean stacksAtTimeout() {
        return settings.stacksAtTimeout;
    }

    /** Returns the ranks' umask and soft limits, or nothing for those of the process that starts them. */
    public Optional<ResourceLimits> limits() {
        return Optional.ofNullable(settings.limits);
    }

    public OptionalInt universeSize() {
        return settings.universeSize == 0 ? OptionalInt.empty() : OptionalInt.of(settings.universeSize);
    }

    public OptionalInt maxSpawned() {
        return settings.maxSpawned < 0 ? OptionalInt.empty() : OptionalInt.of(settings.maxSpawned);
    }

    public boolean mock() {
        return settings.mock;
    }

    public boolean rehearsal() {
        return settings.rehearsal;
    }

    public int valueBytes() {
        return settings.valueBytes;
    }

    /** Returns the least time for which a mock job runs. */
    public Duration mockTime() {
        return settings.mockTime;
    }

    /** Returns the code with which a mock job ends. */
    public int mockExitCode() {
        return settings.mockExitCode;
    }

    /** Returns the same job with these programs in place of its own. */
    public JobSpec withPrograms(List<Program> programs) {
        JobSpecBuilder other = toBuilder();
        other.programs.clear();
        other.programs.addAll(programs);
        return other.build();
    }
}
