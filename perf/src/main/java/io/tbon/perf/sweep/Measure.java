package io.tbon.perf.sweep;

/** A duration that a sample may hold. Any thread may use it. */
public enum Measure {
    /** From the request until hosts are resolved and the placement is fixed. */
    ALLOC("t_alloc", "T_ALLOC"),
    /** From there until the root accepts connections. */
    URI("t_uri", "T_URI"),
    /** From there until every broker has joined and its services have started. */
    READY("t_ready", "T_READY"),
    /** The sum of those three. */
    TOTAL("t_total", "(TOTAL)"),
    /** From the shutdown request until every broker has stopped. */
    SHUTDOWN("t_shutdown", "T_SHUTDOWN"),
    /** From the job's request until every rank has started. */
    LAUNCH("t_launch", "LAUNCH"),
    /** From the job's request until every rank has ended. */
    JOB("t_job", "JOB"),
    /** From a broker's last rank entering a fence until its result arrives: the median of all brokers and fences. */
    PMI_FENCE("pmi_fence", "PMI_FENCE"),
    /** MPI_Init, as the program reports it. */
    MPI_INIT("mpi_init", "INIT"),
    /** MPI_Barrier, as the program reports it. */
    MPI_BARRIER("mpi_barrier", "BARRIER"),
    /** MPI_Finalize, as the program reports it. */
    MPI_FINALIZE("mpi_finalize", "FINALIZE"),
    /** The sum of those three. */
    MPI_TOTAL("mpi_total", "TOTAL");

    private final String column;
    private final String heading;

    Measure(String column, String heading) {
        this.column = column;
        this.heading = heading;
    }

    /** Returns its column in {@code results.csv}, which also names its {@code .hlog} file. */
    public String column() {
        return column;
    }

    /** Returns its heading in a table. */
    public String heading() {
        return heading;
    }
}
