/**
 * Decides the variables that a rank gets, from the caller's, the host's and what its program links. Start at
 * {@link io.tbon.job.internal.environment.RankEnvironment}. It reads files, so it may block.
 */
@NullMarked
package io.tbon.job.internal.environment;

import org.jspecify.annotations.NullMarked;
