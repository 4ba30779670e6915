/** PMIx, served by the system's libpmix, with its fences and fetches carried by the tree. The library is loaded only once a rank asks for it. */
@NullMarked
package io.tbon.pmi.internal.pmix;

import org.jspecify.annotations.NullMarked;
