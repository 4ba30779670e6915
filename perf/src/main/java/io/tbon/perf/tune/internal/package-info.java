/**
 * Times one fence on a tree, whether its brokers share a clock or not.
 * Nothing here is API.
 */
@NullMarked
package io.tbon.perf.tune.internal;

import org.jspecify.annotations.NullMarked;
