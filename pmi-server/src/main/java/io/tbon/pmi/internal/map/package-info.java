/** The arithmetic behind a rank map. It works on runs of brokers, so its size does not grow with the ranks. */
@NullMarked
package io.tbon.pmi.internal.map;

import org.jspecify.annotations.NullMarked;
