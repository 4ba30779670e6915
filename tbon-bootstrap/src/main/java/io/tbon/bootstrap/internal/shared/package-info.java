/** What the command line uses too: the parts of a service for an instance's clients, and what it asks beyond the API. */
@NullMarked
package io.tbon.bootstrap.internal.shared;

import org.jspecify.annotations.NullMarked;
