/** How a command gets its instance. It finds a running one, or starts its own from the TREE options. */
@NullMarked
package io.tbon.cli.instance;

import org.jspecify.annotations.NullMarked;
