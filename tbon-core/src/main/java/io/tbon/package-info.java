/**
 * A tree of brokers that carries requests, events and collectives between the services on them. Start with
 * {@link io.tbon.Overlay#builder()}.
 */
@NullMarked
package io.tbon;

import org.jspecify.annotations.NullMarked;
