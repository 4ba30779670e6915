/**
 * The instance's side of the native client, whose C is in {@code src/main/c}. Start at
 * {@link io.tbon.cli.nativeclient.CommandService}, which runs a command for it.
 */
@NullMarked
package io.tbon.cli.nativeclient;

import org.jspecify.annotations.NullMarked;
