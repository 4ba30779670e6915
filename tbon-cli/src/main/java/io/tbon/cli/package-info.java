/**
 * The {@code tbon} command: its entry point, the table of commands, and the training that runs them for a quick start.
 * Each command is one class in a package below, and nothing here or there is an API.
 */
@NullMarked
package io.tbon.cli;

import org.jspecify.annotations.NullMarked;
