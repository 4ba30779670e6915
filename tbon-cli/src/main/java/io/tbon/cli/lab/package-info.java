/**
 * The commands that measure and predict, over the module perf: {@code sweep}, {@code logp}, {@code tune} and
 * {@code replay}.
 */
@NullMarked
package io.tbon.cli.lab;

import org.jspecify.annotations.NullMarked;
