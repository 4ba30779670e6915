/**
 * The commands that run, list and end jobs, and the options that describe one. The other launchers' front ends finish
 * in {@link io.tbon.cli.jobs.RunCommand}.
 */
@NullMarked
package io.tbon.cli.jobs;

import org.jspecify.annotations.NullMarked;
