/**
 * What the tests of every module share: preconditions, a way to run commands, and real ranks and clusters to run them
 * with. None of it is shipped.
 */
@NullMarked
package io.tbon.testkit;

import org.jspecify.annotations.NullMarked;
