/**
 * A step of the build, and no part of the command's jar. It replaces invokedynamic with plain code in the command's copies
 * of the jars, since linking each such call costs a cold JVM far more than running it.
 */
@NullMarked
package io.tbon.cli.build;

import org.jspecify.annotations.NullMarked;
