package io.tbon.cli.command;

import io.tbon.cli.caller.Caller;

/**
 * A command that a running instance may run for the native client. It reaches its caller only through {@link Caller}, and
 * before it changes anything, it says if it {@linkplain Caller#needOwnProcess needs a process of its own} after all.
 */
public interface ClientCommand extends Subcommand {}
