package io.tbon.job;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.codegen.Message;
import io.tbon.job.internal.shared.DescriptorPaths;
import io.tbon.job.internal.shared.PathBytes;
import io.tbon.job.internal.shared.RawText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link JobSpec}. A bad setting gets an {@link IllegalArgumentException} whose message names the cause.
 *
 * <p>One thread at a time may use it. It copies the arrays and lists that it is given. Text is passed to ranks as
 * UTF-8, and payloads byte for byte.
 */
@Message
public final class JobSpecBuilder {
    private static final int MAX_VALUE_BYTES = 1024 * 1024;
    private static final Duration MAX_DURATION = Duration.ofDays(36_500);

    final List<Program> programs = new ArrayList<>();
    final List<Payload> variables = new ArrayList<>();
    final Map<String, List<Payload>> hostVariables = new HashMap<>();
    final Map<Integer, List<String>> inheritedOnly = new HashMap<>();
    int ranks;
    int ranksPerBroker;
    JobSpec.Mapping mapping = JobSpec.Mapping.BLOCK;
    JobSpec.Pmi pmi = JobSpec.Pmi.AUTO;

    BrokerSet excludedBrokers = BrokerSet.EMPTY;
    int[] slotRuns = {};
    Payload outputFiles = Payload.EMPTY;
    Payload directory = Payload.EMPTY;
    Duration killGrace = Duration.ofSeconds(3);
    boolean label;
    boolean keepGoing;
    boolean input;
    int inputRank;
    boolean lineBreaks = true;
    boolean exitCodesReported;
    boolean torch;
    boolean stacksAtTimeout;
    boolean mock;
    Duration mockTime = Duration.ZERO;
    int mockExitCode;
    int valueBytes = 200;
    int universeSize;
    int maxSpawned = -1;

    @Nullable
    BrokerSet brokers;

    @Nullable
    List<Payload> environment;

    @Nullable
    Duration timeout;

    @Nullable
    ResourceLimits limits;

    /** Null for the default, which the hosts tell by its identity. */
    @Nullable
    PlacementRules placement;

    boolean rehearsal;
    String name = "";
    String key = "";
    boolean queued;
    List<Long> after = List.of();
    boolean srunLabels;

    @Nullable
    TerminalSettings terminal;

    int torchPort;

    JobSpecBuilder() {}

    /** Adds the program that this command line runs. */
    public JobSpecBuilder command(String... arguments) {
        return program(Program.of(arguments));
    }

    /** Adds a program. Its ranks follow those of the programs before it. */
    public JobSpecBuilder program(Program program) {
        programs.add(program);
        return this;
    }

    /** Gives the job a label of up to 1,000 characters, which the table shows and selects by. */
    public JobSpecBuilder name(String value) {
        name = Words.checkLabel(value, "a job's name");
        return this;
    }

    /** Makes a detached launch safe to repeat: while a job of this key is in the table, another gives that one's id and starts nothing. */
    public JobSpecBuilder key(String value) {
        key = Words.checkLabel(value, "a key");
        return this;
    }

    /**
     * Has the job wait until it can have slots, bound cores and GPUs that no other job holds. It then has one rank by default, and its timeout
     * counts from its start. Any other job starts at once.
     */
    public JobSpecBuilder queued(boolean value) {
        queued = value;
        return this;
    }

    /** Makes it a queued job that starts only after these have ended with 0, and is cancelled if one has not. */
    public JobSpecBuilder after(List<Long> ids) {
        after = List.copyOf(ids);
        return queued(queued || !ids.isEmpty());
    }

    /** Sets the ranks in all. The default is the programs' own counts, else one a slot, else one a broker. */
    public JobSpecBuilder ranks(int count) {
        ranks = checkRanks(count, "the number of ranks");
        return this;
    }

    /** Gives every broker this many slots, in place of the hosts' own. */
    public JobSpecBuilder ranksPerBroker(int count) {
        ranksPerBroker = checkRanks(count, "the ranks a broker");
        return this;
    }

    /** Sets how ranks are dealt to brokers. The default is blocks, as even as they can be where there are no slots. */
    public JobSpecBuilder mapping(JobSpec.Mapping value) {
        mapping = value;
        return this;
    }

    /** Sets how ranks reach the exchange. The default is {@link JobSpec.Pmi#AUTO}. */
    public JobSpecBuilder pmi(JobSpec.Pmi value) {
        pmi = value;
        return this;
    }

    /** Sets the brokers to run on. The default is all that are running. */
    public JobSpecBuilder brokers(BrokerSet value) {
        if (value.isEmpty()) {
            throw new IllegalArgumentException("a job needs at least one broker");
        }
        brokers = value;
        return this;
    }

    /** Keeps ranks off these brokers, such as a login node's, unless {@link #brokers} names them. */
    public JobSpecBuilder excludedBrokers(BrokerSet value) {
        excludedBrokers = value;
        return this;
    }

    /** Sets each slot's broker. Ranks fill the slots of the job's brokers in this order, and wrap round. */
    public JobSpecBuilder slots(int... brokerOfSlot) {
        slotRuns = SlotRuns.pack(brokerOfSlot);
        return this;
    }

    /** Starts each line of output with {@code [RANK] }. */
    public JobSpecBuilder label(boolean value) {
        label = value;
        return this;
    }

    /** Writes each {@link #label} as srun does: {@code RANK: }, with the numbers aligned. */
    public JobSpecBuilder srunLabels(boolean value) {
        srunLabels = value;
        return this;
    }

    /**
     * Sends both output streams to files. Where the pattern has {@code %r}, the rank, each rank writes its own on its
     * own host; otherwise the job's leader writes one for all. {@code %j} is the job's id, and {@code %%} a percent sign.
     * Missing directories are made. {@link #build} refuses a descriptor, such as {@code /dev/stdout}; a {@link Redirection} takes one.
     */
    public JobSpecBuilder outputFiles(String pattern) {
        return outputFiles(Payload.of(pattern));
    }

    /** As {@link #outputFiles(String)}, whatever the pattern's encoding. */
    public JobSpecBuilder outputFiles(Payload pattern) {
        outputFiles = Words.check(pattern, "an output pattern");
        return this;
    }

    /** Replaces the environment that ranks inherit, by default that of the process that calls {@link #build}. */
    public JobSpecBuilder environment(List<Payload> entries) {
        for (Payload entry : entries) {
            Words.check(entry, "a variable");
        }
        environment = List.copyOf(entries);
        return this;
    }

    /** Sets a variable for every rank. */
    public JobSpecBuilder variable(String name, String value) {
        return variable(Words.variable(name, value));
    }

    /** Sets a variable for every rank, from a {@code NAME=VALUE} entry. */
    public JobSpecBuilder variable(Payload entry) {
        variables.add(Words.checkVariable(entry));
        return this;
    }

    /** Changes the inherited environment on one host, which has exactly this name in the instance. */
    public JobSpecBuilder hostVariable(String host, String name, String value) {
        List<Payload> entries = new ArrayList<>(hostVariables.getOrDefault(host, List.of()));
        entries.add(Words.checkVariable(Words.variable(name, value)));
        hostVariables.put(host, List.copyOf(entries));
        return this;
    }

    /** Lets one program inherit only these variables, beside its host's own path, home, user and GPUs. */
    public JobSpecBuilder inheritOnly(int appnum, List<String> names) {
        inheritedOnly.put(appnum, List.copyOf(names));
        return this;
    }

    /** Sets the ranks' directory, resolved against that of the process that calls {@link #build}. */
    public JobSpecBuilder directory(String path) {
        return directory(Payload.of(path));
    }

    /** As {@link #directory(String)}, whatever the name's encoding. */
    public JobSpecBuilder directory(Payload path) {
        directory = Words.check(path, "a directory");
        return this;
    }

    /** Binds ranks to cores or to nothing, the default. It is short for an {@link Affinity} in the {@link #placement}. */
    public JobSpecBuilder binding(JobSpec.Binding value) {
        Resource kind = value == JobSpec.Binding.CORE ? Resource.CORE : Resource.HOST;
        return placement(placement().withAffinity(Affinity.NONE.withBinding(kind)));
    }

    /** Sets the ranks' hosts, CPUs and GPUs. */
    public JobSpecBuilder placement(PlacementRules value) {
        placement = value.equals(PlacementRules.DEFAULT) ? null : value;
        return this;
    }

    /** Ends the job with exit code 124 this long after its launch. */
    public JobSpecBuilder timeout(Duration value) {
        if (value.isZero()) {
            throw new IllegalArgumentException("a timeout must be more than zero");
        }
        timeout = checkDuration(value, "a timeout");
        return this;
    }

    /** Sets how long ranks have between INT or TERM and KILL. The default is 3 seconds. */
    public JobSpecBuilder killGrace(Duration value) {
        killGrace = checkDuration(value, "a grace period");
        return this;
    }

    /** Lets the other ranks go on when one fails, unless they wait for it. The first failure is still the result. */
    public JobSpecBuilder keepGoing(boolean value) {
        keepGoing = value;
        return this;
    }

    /** Connects rank 0's standard input to {@link Job#writeInput}. By default it sees end of file, like the others. */
    public JobSpecBuilder input(boolean value) {
        input = value;
        return this;
    }

    /** Gives the {@link #input} to this rank in place of rank 0. */
    public JobSpecBuilder inputRank(int rank) {
        if (rank < 0) {
            throw new IllegalArgumentException("there is no rank " + rank + " to take the input");
        }
        inputRank = rank;
        return this;
    }

    /** Gives the {@link #inputRank} a pseudo-terminal for its three streams. All that it writes comes at once, as standard output. */
    public JobSpecBuilder terminal(TerminalSettings value) {
        terminal = value;
        return this;
    }

    /** Whether a rank's unfinished line gets a newline where another's output follows, as by default it does. */
    public JobSpecBuilder lineBreaks(boolean value) {
        lineBreaks = value;
        return this;
    }

    /** Ends the job's standard error with every rank's exit code. */
    public JobSpecBuilder exitCodesReported(boolean value) {
        exitCodesReported = value;
        return this;
    }

    /** Gives ranks the variables that {@code torch.distributed} reads, as torchrun does. */
    public JobSpecBuilder torch(boolean value) {
        torch = value;
        return this;
    }

    /** Sets the {@code MASTER_PORT} of a {@link #torch} job. The default, 0, stands for one that is free on rank 0's host. */
    public JobSpecBuilder torchPort(int port) {
        if (port != (char) port) {
            throw new IllegalArgumentException("there is no port " + port);
        }
        torchPort = port;
        return this;
    }

    /** Writes the ranks' stacks to the job's standard error when its timeout passes, before they are ended. */
    public JobSpecBuilder stacksAtTimeout(boolean value) {
        stacksAtTimeout = value;
        return this;
    }

    /** Sets the ranks' umask and soft limits, which each host's hard limits cap. By default they inherit them there. */
    public JobSpecBuilder limits(ResourceLimits value) {
        limits = value;
        return this;
    }

    /**
     * Sets {@code MPI_UNIVERSE_SIZE}, by which programs decide how many ranks to spawn. The default is the slots of the
     * job's brokers, else their hosts' cores, and at least the job's ranks.
     */
    public JobSpecBuilder universeSize(int ranks) {
        universeSize = checkRanks(ranks, "the universe's size");
        return this;
    }

    /**
     * Limits the spawned ranks that may run at once; 0 forbids spawning. The default is four times the
     * {@link #universeSize}, and at least 128.
     */
    public JobSpecBuilder maxSpawned(int ranks) {
        maxSpawned = ranks == 0 ? 0 : checkRanks(ranks, "a limit on spawned ranks");
        return this;
    }

    /** Starts no processes: stand-in ranks put, fence and check both neighbours' values. */
    public JobSpecBuilder mock(boolean value) {
        mock = value;
        return this;
    }

    /** Makes it a mock job that runs for at least this long, by the clock of {@link io.tbon.Broker#nanoTime}, and ends with this code. */
    public JobSpecBuilder mock(Duration time, int exitCode) {
        if (exitCode < 0 || exitCode > 255) {
            throw new IllegalArgumentException("an exit code goes from 0 to 255, not " + exitCode);
        }
        mockTime = checkDuration(time, "a mock job's time");
        mockExitCode = exitCode;
        return mock(true);
    }

    /** Sets the size of a mock rank's value. The default is 200 bytes. */
    public JobSpecBuilder valueBytes(int bytes) {
        if (bytes < 1 || bytes > MAX_VALUE_BYTES) {
            throw new IllegalArgumentException("a value must have 1 to " + MAX_VALUE_BYTES + " bytes, not " + bytes);
        }
        valueBytes = bytes;
        return this;
    }

    /**
     * Makes it a rehearsal, whose only purpose is to have the JVMs load and compile what a job needs. It takes no id from
     * the jobs and is in no list or count of them. A process that has a real job refuses it.
     */
    public JobSpecBuilder rehearsal(boolean value) {
        rehearsal = value;
        return this;
    }

    /** Checks the settings against each other, and takes this process's environment and directory where needed. */
    public JobSpec build() {
        if (mock != programs.isEmpty()) {
            throw new IllegalArgumentException(mock ? "a mock job runs no program" : "a job needs a program");
        }
        if (terminal != null && (mock || !outputFiles.isEmpty())) {
            throw new IllegalArgumentException("a terminal cannot go with " + (mock ? "a mock job" : "output files"));
        }
        if (DescriptorPaths.isUsualName(RawText.of(outputFiles))) {
            throw new IllegalArgumentException("the instance writes this job's output, and cannot reach your "
                    + outputFiles.text() + "; name a file");
        }
        JobSpecBuilder fixed = JobSpecBuilderCodec.copy(this);
        fixed.ranks = totalRanks();
        int places = placement().places().size();
        if (queued && fixed.ranks == 0 && ranksPerBroker == 0 && places == 0) {
            fixed.ranks = 1;
        }
        if (places > 0 && fixed.ranks > places) {
            throw new IllegalArgumentException("the job has " + fixed.ranks + " ranks, but places for only " + places);
        }
        if (!mock && environment == null) {
            fixed.environment = Words.ownEnvironment();
        }
        if (!mock && (directory.isEmpty() || directory.byteAt(0) != '/')) {
            fixed.directory = PathBytes.resolve(Words.ownDirectory(), directory);
        }
        return new JobSpec(fixed);
    }

    PlacementRules placement() {
        return placement == null ? PlacementRules.DEFAULT : placement;
    }

    /** Refuses decoded settings that the setters would have. */
    void check() {
        name(name)
                .key(key)
                .directory(directory)
                .outputFiles(outputFiles)
                .inputRank(inputRank)
                .valueBytes(valueBytes)
                .killGrace(killGrace);
        checkDuration(mockTime, "a mock job's time");
        for (int count : new int[] {ranks, ranksPerBroker, universeSize, maxSpawned == -1 ? 0 : maxSpawned}) {
            checkRanks(count == 0 ? 1 : count, "a number of ranks");
        }
        variables.forEach(Words::checkVariable);
        for (List<Payload> entries : hostVariables.values()) {
            entries.forEach(Words::checkVariable);
        }
        if (environment != null) {
            environment(environment);
        }
        if (timeout != null) {
            timeout(timeout);
        }
    }

    JobSpecBuilder copyForSpawn(int appnum, List<Program> spawned) {
        JobSpecBuilder copy =
                JobSpecBuilderCodec.copy(this).input(false).inputRank(0).placement(PlacementRules.DEFAULT);
        copy.directory = PathBytes.resolve(directory, programs.get(appnum).directory());
        copy.programs.clear();
        copy.programs.addAll(spawned);
        copy.inheritedOnly.clear();
        List<String> names = inheritedOnly.get(appnum);
        for (int app = 0; names != null && app < spawned.size(); app++) {
            copy.inheritOnly(app, names);
        }
        copy.ranks = 0;
        copy.ranksPerBroker = 0;
        copy.brokers = null;
        copy.terminal = null;
        copy.after(List.of()).queued(false);
        return copy.excludedBrokers(BrokerSet.EMPTY).slots().mapping(JobSpec.Mapping.BLOCK);
    }

    private int totalRanks() {
        long sum = 0;
        for (Program program : programs) {
            if (program.ranks() == 0 && programs.size() > 1) {
                throw new IllegalArgumentException("each of several programs needs its number of ranks: " + program);
            }
            sum += program.ranks();
        }
        if (sum > 0 && ranks > 0 && sum != ranks) {
            throw new IllegalArgumentException("the job has " + ranks + " ranks, but its programs have " + sum);
        }
        return sum > 0 ? checkRanks(sum, "the number of ranks") : ranks;
    }

    private static int checkRanks(long count, String what) {
        if (count < 1 || count > JobSpec.MAX_RANKS) {
            throw new IllegalArgumentException(what + " must be 1 to " + JobSpec.MAX_RANKS + ", not " + count);
        }
        return (int) count;
    }

    private static Duration checkDuration(Duration value, String what) {
        if (value.isNegative() || value.compareTo(MAX_DURATION) > 0) {
            throw new IllegalArgumentException(what + " cannot be negative or more than 100 years");
        }
        return value;
    }
}
