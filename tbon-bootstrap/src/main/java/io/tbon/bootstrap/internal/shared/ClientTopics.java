package io.tbon.bootstrap.internal.shared;

/** The topics that the command line asks itself, since {@code InstanceClient} has no method for them. */
public final class ClientTopics {
    /** Every broker answers it, with nothing. */
    public static final String PING = "tbon-ping";

    /** Gives the instance's {@link HostBrokers}. */
    public static final String HOSTS = "tbon-instance.hosts";

    /** Gives the records of the jobs whose leaders answer in a moment, for when the root does not. */
    public static final String LED = "tbon-instance.led";

    private ClientTopics() {}
}
