/**
 * Knows this host's name and addresses.
 * It picks the address on which a process listens.
 */
@NullMarked
package io.tbon.bootstrap.internal.net;

import org.jspecify.annotations.NullMarked;
