/** The commands that start a standing instance, look at it, change its hosts and end it. */
@NullMarked
package io.tbon.cli.admin;

import org.jspecify.annotations.NullMarked;
