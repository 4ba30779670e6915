/**
 * Reproduces every published figure, through {@code perf/benchmark}. It is among the test sources so that neither it nor
 * JMH ships.
 */
@NullMarked
package io.tbon.perf.bench;

import org.jspecify.annotations.NullMarked;
