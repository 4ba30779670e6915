package io.tbon.cli.jobs;

import io.tbon.bootstrap.Host;
import io.tbon.bootstrap.Hosts;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.job.JobSpec;
import io.tbon.job.PlacementRules;
import io.tbon.job.RankPlace;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The hosts that a job names itself, for its programs or in a rank file. */
public final class NamedPlaces {
    private NamedPlaces() {}

    /**
     * Gives each program its host list, which may be empty. Where nothing else says what the instance's hosts are, the
     * arguments get those that the job names.
     */
    static JobSpec apply(JobSpec spec, List<String> programLists, Arguments arguments) {
        if (String.join("", programLists).isEmpty() && spec.placement().places().isEmpty()) {
            return spec;
        }
        Set<String> named = new LinkedHashSet<>();
        List<List<String>> programHosts = new ArrayList<>();
        for (String list : programLists) {
            programHosts.add(list.isEmpty() ? List.of() : slots(Hosts.parse(list)));
            named.add(list);
        }
        for (RankPlace place : spec.placement().places()) {
            named.add(place.host().startsWith("+") ? "" : place.host());
        }
        named.remove("");
        boolean running = ClientOptions.runsInInstance(arguments);
        boolean given = TreeOptions.listsHosts(arguments);
        if (!running && !given && Hosts.allocation(System.getenv()).isEmpty()) {
            named.forEach(list -> arguments.add("hosts", list));
        }
        PlacementRules rules = spec.placement().withProgramHosts(programHosts);
        return spec.toBuilder().placement(rules).build();
    }

    /** Returns a host's name for each slot. */
    public static List<String> slots(Hosts hosts) {
        List<Host> list = hosts.list();
        List<String> slots = new ArrayList<>();
        for (int host : hosts.slotOrder()) {
            slots.add(list.get(host).name());
        }
        return slots;
    }
}
