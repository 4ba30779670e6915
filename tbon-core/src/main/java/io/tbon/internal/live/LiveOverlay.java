package io.tbon.internal.live;

import io.tbon.Overlay;
import io.tbon.internal.broker.Settings;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** An overlay on a real thread and transport. */
public final class LiveOverlay {
    private LiveOverlay() {}

    public static Overlay open(Settings settings, LiveSettings live) {
        throw new UnsupportedOperationException("no transport");
    }

    public static Overlay start(Settings settings, LiveSettings live, @Nullable URI ancestor) {
        return open(settings, live);
    }
}
