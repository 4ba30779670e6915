/**
 * What Java cannot ask of Linux by itself: spawning with descriptors, epoll, sessions and affinity. Paths,
 * arguments and variables are strings of one char a byte here, so that no locale can change them.
 */
@NullMarked
package io.tbon.job.internal.posix;

import org.jspecify.annotations.NullMarked;
