/**
 * Decides which process runs where and hosts which brokers.
 * The root makes the plan once, and hands each process the part that it needs.
 */
@NullMarked
package io.tbon.bootstrap.internal.plan;

import org.jspecify.annotations.NullMarked;
