package io.tbon.cli;

/**
 * A command that a running instance may run for the native client. It reaches its caller only through {@link Caller}, and
 * before it changes anything, it says if it {@linkplain Caller#needOwnProcess needs a process of its own} after all.
 */
interface ClientCommand extends Subcommand {}
