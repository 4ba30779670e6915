package io.tbon.job;

import io.tbon.codegen.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's ranks go, beyond its brokers and slots: their hosts by name, and their CPUs and GPUs there. A host is
 * named as the instance names it, with or without its domain, and {@code localhost} is the launching broker's.
 *
 * <p>It is immutable, for any thread, and copies what it is given.
 */
@Message
public final class PlacementRules {
    /** Fills the slots in order, binds nothing and reports nothing. */
    public static final PlacementRules DEFAULT = new PlacementRules();

    /** Whether the job's standard output begins with its map: a line of {@code RANK HOST CPUS} for each rank. */
    public enum MapReport {
        NONE,
        BEFORE_START,
        /** The map is all the output, and no rank starts. */
        INSTEAD_OF_START
    }

    Affinity affinity = Affinity.NONE;
    Map<String, Affinity> hostAffinities = Map.of();
    List<List<String>> programHosts = List.of();
    List<RankPlace> places = List.of();
    JobSpec.@Nullable Mapping ranking;
    MapReport mapReport = MapReport.NONE;
    boolean reportsBindings;

    PlacementRules() {}

    /** Sets how each host's CPUs and GPUs are shared out. */
    public PlacementRules withAffinity(Affinity value) {
        PlacementRules next = PlacementRulesCodec.copy(this);
        next.affinity = value;
        return next;
    }

    /** Gives some hosts, by their exact names, a binding of their own. The job's still decides their slots and GPUs. */
    public PlacementRules withHostAffinities(Map<String, Affinity> byHost) {
        PlacementRules next = PlacementRulesCodec.copy(this);
        next.hostAffinities = Map.copyOf(byHost);
        return next;
    }

    /**
     * Gives each program, in the order of their appnums, slots of its own: a host's name for each. A program whose list
     * is empty or missing keeps its place in the job's slots.
     */
    public PlacementRules withProgramHosts(List<List<String>> slotsOfEach) {
        List<List<String>> copies = new ArrayList<>();
        for (List<String> slots : slotsOfEach) {
            copies.add(List.copyOf(slots));
        }
        PlacementRules next = PlacementRulesCodec.copy(this);
        next.programHosts = List.copyOf(copies);
        return next;
    }

    /** Places ranks 0, 1 and so on one by one, whatever else is set. By default the job has a rank for each place. */
    public PlacementRules withPlaces(List<RankPlace> byRank) {
        PlacementRules next = PlacementRulesCodec.copy(this);
        next.places = List.copyOf(byRank);
        return next;
    }

    /** Numbers the ranks afresh in this way, once the job's mapping has decided how many each broker has. */
    public PlacementRules withRanking(JobSpec.Mapping value) {
        PlacementRules next = PlacementRulesCodec.copy(this);
        next.ranking = value;
        return next;
    }

    public PlacementRules withMapReport(MapReport value) {
        PlacementRules next = PlacementRulesCodec.copy(this);
        next.mapReport = value;
        return next;
    }

    /** Begins each rank's standard error with a line that says what it is bound to. */
    public PlacementRules withBindingsReported(boolean value) {
        PlacementRules next = PlacementRulesCodec.copy(this);
        next.reportsBindings = value;
        return next;
    }

    public Affinity affinity() {
        return affinity;
    }

    public Map<String, Affinity> hostAffinities() {
        return hostAffinities;
    }

    public List<List<String>> programHosts() {
        return programHosts;
    }

    public List<RankPlace> places() {
        return places;
    }

    public Optional<JobSpec.Mapping> ranking() {
        return Optional.ofNullable(ranking);
    }

    public MapReport mapReport() {
        return mapReport;
    }

    public boolean reportsBindings() {
        return reportsBindings;
    }
}
