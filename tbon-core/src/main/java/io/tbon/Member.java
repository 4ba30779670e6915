package io.tbon;

/**
 * One broker at one moment. It holds no buffer, and any thread may keep it.
 *
 * @param broker its number
 * @param parent its nearest living ancestor, or the root while the link to that is bad; {@link Topology#NONE} for the root
 * @param state where it is in its life
 * @param host the name of its host; empty for another process's broker until every process has joined
 * @param pid the id of its process on that host; 0 until the host is known
 * @param life drawn at random when its process starts, so it tells a new process from the last of that number; 0 until the host is
 *     known. The root's is the instance's term.
 */
public record Member(int broker, int parent, BrokerState state, String host, long pid, long life) {}
