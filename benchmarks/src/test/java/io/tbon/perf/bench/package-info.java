/**
 * Reproduces every published figure, through {@code perf/benchmark}. It is a module of test sources, so that neither
 * it nor JMH and JGroups ship.
 */
@NullMarked
package io.tbon.perf.bench;

import org.jspecify.annotations.NullMarked;
