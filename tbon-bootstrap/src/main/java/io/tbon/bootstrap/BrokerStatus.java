package io.tbon.bootstrap;

/**
 * One broker as the root sees it. It is immutable, so any thread may use it, and it holds no buffer.
 *
 * @param broker its number
 * @param parent the broker above it now, which changes when the tree heals; -1 for the root
 * @param state the name of its {@link io.tbon.BrokerState} in lower case, such as "running", "slow" or "lost"
 * @param host the name that its host gives itself
 * @param pid its process on that host
 */
public record BrokerStatus(int broker, int parent, String state, String host, long pid) {}
