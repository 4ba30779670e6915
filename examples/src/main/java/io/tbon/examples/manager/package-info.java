/**
 * A small resource manager. It collects an inventory, queues jobs, runs each on free brokers, and drains a broker.
 */
@NullMarked
package io.tbon.examples.manager;

import org.jspecify.annotations.NullMarked;
