/** The exchange as a service of the tree: what a process, a broker and a rank each hold of a job. It does no I/O, so it runs unchanged in a simulation. */
@NullMarked
package io.tbon.pmi.internal.exchange;

import org.jspecify.annotations.NullMarked;
