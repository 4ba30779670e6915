/** {@code tbon bulk}: a queued job for each line of input, with a log from which it can resume. */
@NullMarked
package io.tbon.cli.bulk;

import org.jspecify.annotations.NullMarked;
