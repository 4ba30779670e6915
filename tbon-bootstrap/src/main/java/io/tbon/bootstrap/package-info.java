/**
 * Starts an instance, a tree of brokers that runs jobs, on this host or across a cluster.
 * Begin with {@link io.tbon.bootstrap.Instance}, or with {@link io.tbon.bootstrap.InstanceClient} for one that runs.
 */
@NullMarked
package io.tbon.bootstrap;

import org.jspecify.annotations.NullMarked;
