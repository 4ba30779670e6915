package io.tbon.internal.broker;

/** Where a node's frames go. They arrive once and in the order of their flow, unless a process at either end dies. */
public interface Network {
    /** Sends to a process, which may be this one. The frame waits if the node does not know the address yet. */
    void send(int process, Frame frame);

    /** Sends to a process that is not part of the instance. */
    void sendToStranger(String address, Frame frame);

    /** Forgets what waits for a process, and frees the link to it. */
    void disconnect(int process);
}
