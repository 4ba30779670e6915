/**
 * The {@code tbon} command: arguments in, text out. Each command is one class over the libraries' public API, and
 * nothing here is an API itself.
 */
@NullMarked
package io.tbon.cli;

import org.jspecify.annotations.NullMarked;
