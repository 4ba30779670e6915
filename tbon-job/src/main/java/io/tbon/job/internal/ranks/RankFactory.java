package io.tbon.job.internal.ranks;

import static io.tbon.job.internal.posix.Descriptors.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.TerminalSettings;
import io.tbon.job.internal.binding.HostBinding;
import io.tbon.job.internal.environment.SchedulerVariables;
import io.tbon.job.internal.output.FilePattern;
import io.tbon.job.internal.posix.ChildLimits;
import io.tbon.job.internal.posix.Descriptors;
import io.tbon.job.internal.posix.FileCopier;
import io.tbon.job.internal.posix.SystemException;
import io.tbon.job.internal.posix.TerminalModes;
import io.tbon.job.internal.posix.Terminals;
import io.tbon.pmi.Rank;
import java.io.IOException;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Makes one job's processes, each with its pipes, socket, variables and CPUs. Several spawner threads use it at once. */
final class RankFactory {
    private final RankHost host;
    private final Assignment assignment;
    private final JobSpec spec;
    private final PmiOffer pmi;
    private final FilePattern files;
    private final boolean ownFiles;
    private final String slots;
    private final @Nullable HostBinding binding;
    private final @Nullable RankCommand[] commands;

    RankFactory(RankHost host, Assignment assignment, PmiOffer pmi, @Nullable HostBinding binding) {
        this.host = host;
        this.assignment = assignment;
        this.pmi = pmi;
        spec = assignment.spec();
        files = new FilePattern(spec);
        ownFiles = files.isPerRank();
        this.binding = binding;
        slots = Integer.toString(assignment.slots());
        commands = new RankCommand[spec.programs().size()];
    }

    /** Starts the rank, unless its job was given up while its files were made. */
    RankProcess start(Rank rank, BooleanSupplier abandoned) throws StartFailure {
        RankCommand command = command(assignment.map().appOf(rank.id()));
        Map<String, String> variables = pmi.environment(rank);
        variables.put("TBON_BROKER", Integer.toString(assignment.map().brokerOf(rank.id())));
        variables.put("TBON_JOB_ID", Long.toString(assignment.job()));
        variables.put("TBON_SLOTS", slots);
        variables.put(host.markVariable, Long.toString(assignment.id()));
        Ends ours = new Ends();
        Ends theirs = new Ends();
        int pid = 0;
        int umask = ChildLimits.setThreadUmask(spec.limits());
        try {
            connect(rank.id(), ours, theirs);
            if (abandoned.getAsBoolean()) {
                throw new StartFailure(JobResult.TBON_FAILED, "was not started, since the job had ended");
            }
            int stdin = theirs.stdin == NONE ? host.devNull : theirs.stdin;
            int stderr = theirs.stderr == NONE ? theirs.stdout : theirs.stderr;
            if (binding != null) {
                variables.putAll(place(binding, rank.id(), command, stderr));
            }
            pid = command.start(rank.id(), variables, stdin, theirs.stdout, stderr, theirs.pmi);
            host.sessions.add(pid);
            host.watchdog.guard(pid);
            return new RankProcess(host, rank, pid, ours);
        } catch (SystemException e) {
            throw StartFailure.ofSystem(e);
        } finally {
            theirs.close();
            ChildLimits.restoreUmask(umask);
            if (pid == 0) {
                ours.close();
            }
            if (binding != null) {
                binding.unbindThread();
            }
        }
    }

    /** Binds this thread as the rank is to be, and returns the variables that show the rank its GPUs. */
    private Map<String, String> place(HostBinding chosen, int rank, RankCommand command, int stderr)
            throws StartFailure {
        try {
            Map<String, String> gpus = chosen.gpuVariables(
                    rank, assignment.gpus(), command.variables, () -> SchedulerVariables.isAllocated(spec));
            chosen.bindThread(rank);
            if (spec.placement().reportsBindings()) {
                byte[] line = chosen.report(rank).getBytes(UTF_8);
                Descriptors.writeAll(stderr, line, 0, line.length);
            }
            return gpus;
        } catch (IllegalArgumentException e) {
            throw StartFailure.ofPlacement(e);
        } catch (IOException e) {
            throw StartFailure.ofSystem(e);
        }
    }

    /** A program is looked for only where it has ranks, as hosts need not have each other's. */
    private synchronized RankCommand command(int app) throws StartFailure {
        RankCommand command = commands[app];
        if (command == null) {
            command = new RankCommand(host, assignment, app, pmi.defaults());
            commands[app] = command;
        }
        return command;
    }

    private void connect(int rank, Ends ours, Ends theirs) throws SystemException, StartFailure {
        if (rank == spec.inputRank() && spec.terminal().isPresent()) {
            connectTerminal(spec.terminal().get(), ours, theirs);
        } else {
            connectPipes(rank, ours, theirs);
        }
        if (pmi.onDescriptor()) {
            int[] socket = Descriptors.socketPair();
            ours.pmi = socket[0];
            theirs.pmi = socket[1];
        }
    }

    private static void connectTerminal(TerminalSettings settings, Ends ours, Ends theirs) throws StartFailure {
        try {
            ours.terminal = true;
            ours.stdout = Terminals.openMaster();
            ours.stdin = Descriptors.duplicate(ours.stdout);
            theirs.stdout = Terminals.openSlave(ours.stdout);
            theirs.stdin = Descriptors.duplicate(theirs.stdout);
        } catch (SystemException e) {
            throw StartFailure.ofPath(JobResult.TBON_FAILED, "get a terminal from", "/dev/ptmx", e);
        }
        Terminals.resize(ours.stdin, settings.size());
        if (!settings.modes().isEmpty()) {
            TerminalModes.decode(settings.modes()).applyTo(theirs.stdin);
        }
    }

    private void connectPipes(int rank, Ends ours, Ends theirs) throws SystemException, StartFailure {
        if (ownFiles && !spec.label()) {
            theirs.stdout = createFile(rank);
        } else {
            int[] stdout = pipe(0);
            ours.stdout = stdout[0];
            theirs.stdout = stdout[1];
        }
        if (!ownFiles) {
            int[] stderr = pipe(0);
            ours.stderr = stderr[0];
            theirs.stderr = stderr[1];
        } else if (spec.label()) {
            ours.file = FileCopier.start(host.features, createFile(rank), host.sessions);
        }
        if (rank == spec.inputRank() && spec.input()) {
            int[] stdin = pipe(1);
            theirs.stdin = stdin[0];
            ours.stdin = stdin[1];
        }
    }

    private int createFile(int rank) throws StartFailure {
        String path = files.path(assignment.firstRank() + rank);
        try {
            return Descriptors.create(path);
        } catch (SystemException e) {
            throw StartFailure.ofPath(JobResult.BAD_PATH, "write", path, e);
        }
    }

    /** Only this process's end is non-blocking. */
    private static int[] pipe(int ourEnd) throws SystemException {
        int[] ends = Descriptors.pipe();
        Descriptors.makeNonBlocking(ends[ourEnd]);
        return ends;
    }
}
