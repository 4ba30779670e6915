package io.tbon.job.internal.table;

import io.tbon.BrokerSet;
import java.util.Optional;

/** The brokers that a queued job may use, told in a way that stays true as the instance grows. */
record Scope(Optional<BrokerSet> only, BrokerSet excluded) {
    static final Scope ALL = new Scope(Optional.empty(), BrokerSet.EMPTY);

    /** Returns nothing if it may use all. */
    Optional<BrokerSet> among(BrokerSet all) {
        return excluded.isEmpty() ? only : Optional.of(all.minus(excluded));
    }
}
