/** The key-value exchange by which the ranks of a parallel job find each other, and the protocols that offer it to MPI libraries. Start at {@link io.tbon.pmi.Exchange}. */
@NullMarked
package io.tbon.pmi;

import org.jspecify.annotations.NullMarked;
