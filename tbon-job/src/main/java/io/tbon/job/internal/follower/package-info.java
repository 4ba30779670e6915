/**
 * The service {@code job}, by which a process runs its share of a job's ranks. It obeys the leader's {@link
 * io.tbon.job.internal.follower.WorldOrder}s, and sends it {@link io.tbon.job.internal.ranks.RankNews}.
 */
@NullMarked
package io.tbon.job.internal.follower;

import org.jspecify.annotations.NullMarked;
