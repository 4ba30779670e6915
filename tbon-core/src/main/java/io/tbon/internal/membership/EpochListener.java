package io.tbon.internal.membership;

/** A part that has something to heal when processes come or go. */
public interface EpochListener {
    void onEpoch(NewEpoch epoch);
}
