/**
 * What every command is made of. A {@link io.tbon.cli.command.Subcommand} declares its syntax, and runs with the
 * arguments that were parsed by it.
 */
@NullMarked
package io.tbon.cli.command;

import org.jspecify.annotations.NullMarked;
