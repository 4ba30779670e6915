package io.tbon;

/** Where a broker is in its life, as this process knows it. */
public enum BrokerState {
    /** Its process has not been admitted by the root. */
    JOINING,
    /** Services are starting, here or elsewhere in the tree. */
    INITIALIZING,
    /** The instance is ready. */
    RUNNING,
    /** Its process has been silent for a while, but may come back. Nothing sent to it is dropped. */
    SLOW,
    /** Its process died, left, or stayed silent too long. In an elastic instance a new process may take its place. */
    LOST,
    /** The instance is shutting down. */
    STOPPING,
    /** The instance has stopped, or this process has left it. */
    STOPPED,
    /**
     * Its process has not joined yet, or has left in order. It occurs only with a quorum, in a tree that grows, or
     * after {@link Overlay#leave}.
     */
    OFFLINE
}
