package io.tbon.internal.aeron;

import io.aeron.Image;
import io.aeron.driver.CongestionControl;
import io.aeron.driver.PublicationImage;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.LogBufferDescriptor;
import io.aeron.protocol.DataHeaderFlyweight;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * One stream from another process, and its fixed window. It reports to the sender after a quarter of the window, around a gap,
 * and in answer to a {@linkplain UdpOutlet probe}.
 */
final class UdpInlet implements CongestionControl {
    final long id;
    final InetSocketAddress sender;

    /** Whether it is among those that the next pass reads. */
    boolean due;

    private final int windowBytes;
    private final Runnable onClose;
    private @Nullable Image image;
    private @Nullable PublicationImage driver;
    private long highest;
    private long reported;
    private boolean probed;
    private boolean hadGap;
    private boolean reporting;

    UdpInlet(long id, InetSocketAddress sender, int windowBytes, Runnable onClose) {
        this.id = id;
        this.sender = sender;
        this.windowBytes = windowBytes;
        this.onClose = onClose;
    }

    void onAvailable(Image clientsEnd, @Nullable PublicationImage driversEnd) {
        image = clientsEnd;
        driver = driversEnd;
    }

    void onFrames(DataHeaderFlyweight first, int length) {
        boolean heartbeat = first.frameLength() == 0;
        probed |= heartbeat;
        if (image != null) {
            long start = LogBufferDescriptor.computePosition(
                    first.termId(), first.termOffset(), image.positionBitsToShift(), image.initialTermId());
            highest = Math.max(highest, heartbeat ? start : start + length);
        }
    }

    /** Hands over all that is whole, which the window bounds, and returns whether it had to ask for something again. */
    boolean read(FragmentHandler fragments, long nowNs) {
        if (image == null || driver == null) {
            return false;
        }
        long position = image.position();
        long before;
        do {
            before = position;
            image.poll(fragments, Integer.MAX_VALUE); // It stops at the end of a term.
            position = image.position();
        } while (position != before && (position & (image.termBufferLength() - 1)) == 0);
        boolean hasGap = position < highest;
        reporting = probed || position - reported > windowBytes / 4 || (hadGap && position != reported);
        hadGap = hasGap;
        probed = false;
        if ((!reporting && !hasGap) || image.isClosed()) {
            return false;
        }
        DriverInternals.report(driver, nowNs);
        return hasGap && DriverInternals.askForGap(driver);
    }

    @Override
    public long onTrackRebuild(
            long nowNs, long read, long lastRead, long seen, long wholeBefore, long wholeNow, boolean lost) {
        boolean forced = reporting;
        reporting = false;
        reported = forced ? read : lastRead;
        return CongestionControl.packOutcome(windowBytes, forced);
    }

    @Override
    public int initialWindowLength() {
        return windowBytes;
    }

    @Override
    public int maxWindowLength() {
        return windowBytes;
    }

    @Override
    public boolean shouldMeasureRtt(long nowNs) {
        return false;
    }

    @Override
    public void onRttMeasurementSent(long nowNs) {}

    @Override
    public void onRttMeasurement(long nowNs, long rttNs, InetSocketAddress from) {}

    @Override
    public void close() {
        driver = null;
        onClose.run();
    }
}
