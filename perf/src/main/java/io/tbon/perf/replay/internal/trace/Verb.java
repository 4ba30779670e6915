package io.tbon.perf.replay.internal.trace;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The actions of a trace, each with the arguments that it takes. */
public enum Verb {
    INIT("[x]"),
    FINALIZE(""),
    COMM_SIZE("..."),
    COMM_SPLIT("..."),
    COMM_DUP("..."),
    LOCATION("..."),
    COMPUTE("flops"),
    SLEEP("seconds"),
    SEND("peer tag count [type]"),
    ISEND("peer tag count [type]"),
    RECV("peer tag count [type]"),
    IRECV("peer tag count [type]"),
    WAIT("source destination tag"),
    TEST("source destination tag"),
    WAITALL("[count]"),
    SENDRECV("sendCount destination receiveCount source [type type]"),
    BARRIER(""),
    BCAST("count [root type]"),
    REDUCE("count flops [root type]"),
    ALLREDUCE("count flops [type]"),
    SCAN("count flops [type]"),
    EXSCAN("count flops [type]"),
    ALLTOALL("sendCount receiveCount [type type]"),
    ALLGATHER("sendCount receiveCount [type type]"),
    GATHER("sendCount receiveCount [root type type]"),
    SCATTER("sendCount receiveCount [root type type]"),
    GATHERV("sendCount, a receiveCount for each rank [root type type]"),
    ALLGATHERV("sendCount, a receiveCount for each rank [type type] [a displacement for each rank]"),
    SCATTERV("a sendCount for each rank, receiveCount [root type type]"),
    ALLTOALLV("sendTotal, a sendCount for each rank, receiveTotal, a receiveCount for each rank [type type]"),
    REDUCESCATTER("a receiveCount for each rank, flops [type]");

    private static final Map<String, Verb> BY_WORD =
            Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(Verb::word, verb -> verb));

    private final String arguments;

    Verb(String arguments) {
        this.arguments = arguments;
    }

    /** Case is ignored because SimGrid's versions differ in it: {@code Isend}, {@code allReduce}. */
    static @Nullable Verb named(String word) {
        return BY_WORD.get(word.toLowerCase(Locale.ROOT));
    }

    /** The action as a trace spells it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether every rank of the job takes part. */
    public boolean isCollective() {
        return compareTo(BARRIER) >= 0;
    }

    String usage() {
        return word() + " takes " + (arguments.isEmpty() ? "no arguments" : arguments);
    }
}
