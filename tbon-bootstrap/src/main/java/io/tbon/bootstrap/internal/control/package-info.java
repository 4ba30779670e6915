/**
 * The control socket, through which programs on the root's host use a running instance.
 * A connection carries one request, and a job lasts no longer than its connection.
 */
@NullMarked
package io.tbon.bootstrap.internal.control;

import org.jspecify.annotations.NullMarked;
