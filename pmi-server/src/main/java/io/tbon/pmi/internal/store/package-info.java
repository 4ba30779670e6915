/** Keys and values as packed bytes, in the form that travels over the tree. They are indexed where they lie, with no object for a key. */
@NullMarked
package io.tbon.pmi.internal.store;

import org.jspecify.annotations.NullMarked;
