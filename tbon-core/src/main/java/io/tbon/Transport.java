package io.tbon;

/** What carries messages between the brokers of one process. Between processes it is always sealed UDP. */
public enum Transport {
    /** Aeron's shared memory. */
    IPC,
    /** Sealed datagrams, from the process to itself. */
    UDP
}
