package io.tbon.job.internal.coordination;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.Placement;
import io.tbon.Reducer;
import io.tbon.Reduction;
import io.tbon.Survey;
import io.tbon.Threads;
import io.tbon.job.RankStatus;
import io.tbon.job.StackGroup;
import io.tbon.job.internal.follower.FollowerService;
import io.tbon.job.internal.follower.WorldOrder;
import io.tbon.job.internal.follower.WorldOrderCodec;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.ranks.RankReport;
import io.tbon.job.internal.ranks.RankReportCodec;
import io.tbon.job.internal.shared.StackGroupCodec;
import io.tbon.job.internal.stacks.LocalStacks;
import io.tbon.job.internal.stacks.RankList;
import io.tbon.job.internal.stacks.StackMerger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Asks a job's processes where its ranks are, from its leader. */
public final class Inspection {
    /** Within the 30 seconds for which a client of the control socket waits. */
    public static final Duration PATIENCE = LocalStacks.TIME_LIMIT.plusSeconds(6);

    /** For the ranks' states, which a user needs most when a host is silent. */
    public static final Duration LOOK_PATIENCE = Duration.ofMillis(1500);

    /** The ranks go on running past their timeout until the answers are in, or this long. */
    private static final Duration PATIENCE_AT_TIMEOUT = Duration.ofSeconds(2);

    private static final int MAX_RANGES = 16;

    private final Broker from;
    private final List<World> worlds;

    /** Takes the job's worlds that its processes still have, in the order of their ranks. */
    Inspection(Broker from, List<World> worlds) {
        this.from = from;
        this.worlds = worlds;
    }

    public CompletableFuture<List<RankStatus>> ranks() {
        List<CompletableFuture<Survey>> surveys = worlds.stream()
                .map(world -> from.survey(
                        world.leads,
                        FollowerService.ORDER,
                        order(WorldOrder.Report::new, world),
                        Reducer.concat(),
                        LOOK_PATIENCE))
                .toList();
        return CompletableFuture.allOf(surveys.toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> {
                    List<RankReport> reports = new ArrayList<>();
                    BrokerSet late = BrokerSet.EMPTY;
                    for (CompletableFuture<Survey> survey : surveys) {
                        reports.addAll(
                                RankReportCodec.decodeAll(survey.join().value().orElse(Payload.EMPTY)));
                        late = late.union(survey.join().late());
                    }
                    return statuses(reports, late);
                });
    }

    /** Returns the smallest groups first, since a rank that differs from the rest is the one to look at. */
    public CompletableFuture<List<StackGroup>> stacks() {
        return ask(WorldOrder.TakeStacks::new, new StackMerger(), PATIENCE)
                .thenApply(stacks -> StackGroupCodec.decodeAll(stacks).stream()
                        .map(group -> new StackGroup(group.ranks(), hostsOf(group.ranks()), group.frames()))
                        .sorted(Comparator.<StackGroup>comparingInt(
                                        group -> group.ranks().size())
                                .thenComparingInt(group -> group.ranks().get(0)))
                        .toList());
    }

    /** Returns the stacks as text, or why there are none. The future never fails. */
    CompletableFuture<String> describeStacks() {
        return stacks().handle((groups, error) -> error == null
                ? String.join("\n", groups.stream().map(StackGroup::describe).toList())
                : "tbon: cannot take the ranks' stacks: " + Threads.explain(error) + "\n");
    }

    /** Returns a line for each host, with the exit code of each of its ranks. The future never fails. */
    CompletableFuture<String> describeExitCodes() {
        return reports(PATIENCE).handle((reports, error) -> {
            Map<String, StringJoiner> lines = new LinkedHashMap<>();
            for (RankStatus rank : statuses(error == null ? reports : List.of(), BrokerSet.EMPTY)) {
                lines.computeIfAbsent(
                                rank.host(), host -> new StringJoiner(" ", "tbon: exit codes on " + host + ": ", "\n"))
                        .add(rank.rank() + "="
                                + (rank.exitCode().isPresent() ? rank.exitCode().getAsInt() : "?"));
            }
            return lines.values().stream().map(StringJoiner::toString).collect(Collectors.joining());
        });
    }

    /** Returns clauses for a timeout's message, each after a semicolon. The future never fails. */
    CompletableFuture<String> whoIsLate() {
        return reports(PATIENCE_AT_TIMEOUT)
                .handle((reports, error) -> error == null
                        ? clause("still running: ", reports, RankReport::isAlive)
                                + clause(
                                        "not yet started: ", reports, rank -> rank.state() == RankStatus.State.STARTING)
                                + worlds.stream()
                                        .map(world -> absentFromFence(reports.stream()
                                                .filter(rank -> world.has(rank.rank()))
                                                .toList()))
                                        .collect(Collectors.joining())
                        : "; not every host said which ranks were still running");
    }

    /** libpmix tells of a fence only when all of a host's ranks are in it, but of each rank that connects. */
    private String absentFromFence(List<RankReport> reports) {
        int entered =
                reports.stream().mapToInt(rank -> rank.pmi().fences()).max().orElse(0);
        boolean allConnected = reports.stream().allMatch(rank -> rank.pmi().connected());
        if (reports.stream().noneMatch(rank -> rank.waitsInFence(allConnected))) {
            return "";
        }
        Set<String> explained = new HashSet<>();
        reports.stream().filter(rank -> !rank.pmi().connected()).forEach(rank -> explained.add(hostOf(rank.rank())));
        return clause(
                        "not in the fence: ",
                        reports,
                        rank -> !rank.pmi().connected()
                                || (rank.pmi().fences() < entered && !rank.pmi().byHost()))
                + clause(
                        "not in the fence: one or more of ",
                        reports,
                        rank -> rank.pmi().fences() < entered
                                && rank.pmi().byHost()
                                && !explained.contains(hostOf(rank.rank())));
    }

    private String clause(String label, List<RankReport> reports, Predicate<RankReport> test) {
        List<Integer> ranks =
                reports.stream().filter(test).map(RankReport::rank).sorted().toList();
        return ranks.isEmpty() ? "" : "; " + label + RankList.describe(ranks, hostsOf(ranks), MAX_RANGES);
    }

    private CompletableFuture<List<RankReport>> reports(Duration patience) {
        return ask(WorldOrder.Report::new, Reducer.concat(), patience).thenApply(RankReportCodec::decodeAll);
    }

    private RankStatus.State stateOfUnheard(int broker, BrokerSet living, BrokerSet lateLeads) {
        Placement placement = from.overlay().placement();
        if (!placement
                .brokers(placement.processOf(broker))
                .intersection(lateLeads)
                .isEmpty()) {
            return RankStatus.State.SILENT;
        }
        return living.contains(broker) ? RankStatus.State.STARTING : RankStatus.State.LOST;
    }

    private CompletableFuture<Payload> ask(LongFunction<WorldOrder> kind, Reducer reducer, Duration patience) {
        List<CompletableFuture<Reduction>> queries = worlds.stream()
                .map(world -> from.query(world.leads, FollowerService.ORDER, order(kind, world), reducer, patience))
                .toList();
        return CompletableFuture.allOf(queries.toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> reducer.merge(
                        queries.stream().map(query -> query.join().value()).toList()));
    }

    private static Payload order(LongFunction<WorldOrder> kind, World world) {
        return WorldOrderCodec.encode(kind.apply(world.identity.id()));
    }

    private List<RankStatus> statuses(List<RankReport> reports, BrokerSet lateLeads) {
        BrokerSet living = from.overlay().membership().living();
        Map<Integer, RankStatus> ranks = new LinkedHashMap<>();
        for (World world : worlds) {
            for (int rank = world.identity.firstRank(); world.has(rank); rank++) {
                RankStatus.State unheard = stateOfUnheard(world.brokerOf(rank), living, lateLeads);
                ranks.put(
                        rank,
                        new RankStatus(rank, hostOf(rank), 0, unheard, OptionalInt.empty(), false, Duration.ZERO, 0));
            }
        }
        Set<World> connecting = new HashSet<>();
        reports.stream().filter(rank -> !rank.pmi().connected()).forEach(rank -> connecting.add(worldOf(rank.rank())));
        for (RankReport rank : reports) {
            OptionalInt code = rank.exitCode() < 0 ? OptionalInt.empty() : OptionalInt.of(rank.exitCode());
            boolean inFence = rank.waitsInFence(!connecting.contains(worldOf(rank.rank())));
            ranks.put(
                    rank.rank(),
                    new RankStatus(
                            rank.rank(),
                            hostOf(rank.rank()),
                            rank.pid(),
                            rank.state(),
                            code,
                            inFence,
                            Duration.ofMillis(rank.usage().cpuMs()),
                            rank.usage().peakKib() << 10));
        }
        return List.copyOf(ranks.values());
    }

    private List<String> hostsOf(List<Integer> ranks) {
        return ranks.stream()
                .map(this::brokerOf)
                .distinct()
                .map(broker -> BrokerText.hostOf(from.overlay(), broker))
                .distinct()
                .toList();
    }

    private String hostOf(int rank) {
        return BrokerText.hostOf(from.overlay(), brokerOf(rank));
    }

    private int brokerOf(int rank) {
        return worldOf(rank).brokerOf(rank);
    }

    private World worldOf(int rank) {
        return worlds.stream().filter(world -> world.has(rank)).findFirst().orElseThrow();
    }
}
