package io.tbon.bootstrap;

import io.tbon.Payload;
import io.tbon.bootstrap.internal.hosts.HostEntry;
import io.tbon.bootstrap.internal.hosts.HostEntryCodec;
import io.tbon.bootstrap.internal.hosts.HostFile;
import io.tbon.bootstrap.internal.hosts.HostRoster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The hosts of an instance, and the order in which ranks fill their slots. A host that is named twice is one host, with
 * the slots of both mentions.
 *
 * <p>Every factory throws {@link IllegalArgumentException} for input that it cannot use, naming the place and the
 * cause. The result is immutable, so any thread may use it; arrays that it returns belong to the caller.
 */
public final class Hosts {
    /** The most hosts that a list or file may name, repeats included. */
    public static final int MAX_HOSTS = HostRoster.MAX_HOSTS;

    /** The most slots that all hosts may have together. */
    public static final int MAX_SLOTS = HostRoster.MAX_SLOTS;

    final HostRoster roster;
    private volatile @Nullable List<Host> hosts;

    private Hosts(HostRoster roster) {
        if (roster.list().isEmpty()) {
            throw new IllegalArgumentException("the host list names no host");
        }
        this.roster = roster;
    }

    /** Reads a list such as {@code n[08-10],me@gpu[2,1]-ib:4,[fd00::7]:2}: ranges, a user, and slots after a colon. */
    public static Hosts parse(String list) {
        return new Hosts(HostRoster.parse(list));
    }

    /** Reads a host file of MPICH ({@code a:2}), Open MPI ({@code user@a slots=2}) or PBS (a line a slot). */
    public static Hosts read(Path file) {
        return new Hosts(HostFile.read(file));
    }

    /** The given hosts, in order. */
    public static Hosts of(List<Host> hosts) {
        List<HostEntry> mentions = new ArrayList<>();
        for (Host host : hosts) {
            mentions.add(new HostEntry(host.name(), host.user(), host.slots()));
        }
        return new Hosts(HostRoster.of(mentions));
    }

    /** The hosts of the Slurm, PBS, LSF or Grid Engine allocation that these variables describe, if they describe one. A rank's do not. */
    public static Optional<Hosts> allocation(Map<String, String> environment) {
        return HostRoster.ofAllocation(environment).map(Hosts::new);
    }

    /** Each host once, in the order of first mention; never empty. */
    public List<Host> list() {
        List<Host> known = hosts;
        if (known == null) {
            List<Host> all = new ArrayList<>();
            for (HostEntry host : roster.list()) {
                all.add(new Host(host.name(), host.user(), host.slots()));
            }
            known = List.copyOf(all);
            hosts = known;
        }
        return known;
    }

    /** What a host file says of a host beside its slots and user: any of {@code port}, {@code ifhn} and {@code binding}. */
    public Map<String, String> options(Host host) {
        return roster.optionsOf(host.name());
    }

    /** Reads what {@link #encode} wrote. */
    static Hosts decode(Payload encoded) {
        return new Hosts(HostRoster.of(HostEntryCodec.decodeAll(encoded)));
    }

    /** The hosts with their slots and options, for an instance. */
    Payload encode() {
        return HostEntryCodec.encodeAll(roster.list());
    }

    /** For each slot in the order that ranks fill them, its host's index in {@link #list()}. */
    public int[] slotOrder() {
        return roster.slotOrder();
    }

    @Override
    public String toString() {
        return list().size() + " hosts with " + slotOrder().length + " slots, from "
                + list().get(0).name();
    }
}
