package io.tbon.internal.aeron;

import io.aeron.Aeron;
import io.aeron.CncFileDescriptor;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.util.concurrent.TimeUnit;
import org.agrona.ErrorHandler;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.NoOpLock;
import org.agrona.concurrent.YieldingIdleStrategy;
import org.agrona.concurrent.status.CountersReader;

/** The settings of an embedded media driver and its one client, both driven by the loop thread. */
final class Driver {
    /** A stream maps three of these at each end. */
    static final int TERM_LENGTH = 1 << 18;

    /** With a seal and IPv6's headers this fits Ethernet's 1,500 bytes. */
    static final int NETWORK_MTU = 1408;

    static final int LOCAL_MTU = 16 << 10;

    /** The counters, and the queues between client and driver. */
    static final long FIXED_BYTES = 12 << 20;

    /**
     * Aeron's own timeouts drop a stalled peer's messages without a word. So they never pass, and the tree's heartbeats
     * alone decide who is gone.
     */
    private static final long NEVER_NS = TimeUnit.DAYS.toNanos(3650);

    private static final int WANTED_RECEIVE_BUFFER = 4 << 20;

    /** More than a driver has when it is launched. */
    private static final int FIRST_COUNTERS = 256;

    private Driver() {}

    static MediaDriver.Context context(String directory, ErrorHandler errors) {
        return new MediaDriver.Context()
                .aeronDirectoryName(directory)
                .errorHandler(errors)
                .threadingMode(ThreadingMode.INVOKER)
                .asyncTaskExecutorThreads(0)
                .counterValuesBufferLength(1 << 20)
                .termBufferSparseFile(true)
                .performStorageChecks(false)
                .ipcTermBufferLength(TERM_LENGTH)
                .ipcMtuLength(LOCAL_MTU)
                .socketRcvbufLength(0)
                .initialWindowLength(2 * LOCAL_MTU)
                .reResolutionCheckIntervalNs(0)
                .retransmitUnicastLingerNs(TimeUnit.MICROSECONDS.toNanos(500))
                .clientLivenessTimeoutNs(NEVER_NS)
                .publicationUnblockTimeoutNs(2 * NEVER_NS)
                .imageLivenessTimeoutNs(NEVER_NS)
                .publicationConnectionTimeoutNs(NEVER_NS);
    }

    /** Fits the window to the socket buffer that the kernel grants, which on stock Linux is about 208 KiB. */
    static void fitUdp(MediaDriver.Context context) throws IOException {
        try (DatagramChannel trial = DatagramChannel.open()) {
            int granted = trial.setOption(StandardSocketOptions.SO_RCVBUF, WANTED_RECEIVE_BUFFER)
                    .getOption(StandardSocketOptions.SO_RCVBUF);
            context.publicationTermBufferLength(TERM_LENGTH)
                    .socketRcvbufLength(granted)
                    .initialWindowLength(Math.min(TERM_LENGTH, granted) / 2);
        }
    }

    /**
     * The driver touches every page of its control file, which ends in 9 MiB that are nearly all zeros: the counters'
     * labels, their values, and a log of errors. Cutting that off and adding it again gives the pages back until they
     * are needed. No other thread may use the driver yet.
     */
    static void dropUnusedPages(MediaDriver.Context launched) throws IOException {
        if (System.getProperty("os.name").equals("Linux")) {
            AtomicBuffer values = launched.countersValuesBuffer();
            byte[] usedValues = new byte[FIRST_COUNTERS * CountersReader.COUNTER_LENGTH];
            values.getBytes(0, usedValues);
            try (RandomAccessFile control = new RandomAccessFile(launched.cncFile(), "rw")) {
                long length = control.length();
                long labelsAt = (long) CncFileDescriptor.META_DATA_LENGTH
                        + launched.conductorBufferLength()
                        + launched.toClientsBufferLength();
                control.setLength(labelsAt + (long) FIRST_COUNTERS * CountersReader.METADATA_LENGTH);
                control.setLength(length);
            }
            values.putBytes(0, usedValues);
        }
    }

    static Aeron connect(MediaDriver driver, ErrorHandler errors) {
        return Aeron.connect(new Aeron.Context()
                .aeronDirectoryName(driver.aeronDirectoryName())
                .errorHandler(errors)
                .subscriberErrorHandler(errors)
                .useConductorAgentInvoker(true)
                .driverAgentInvoker(driver.sharedAgentInvoker())
                .clientLock(NoOpLock.INSTANCE)
                .awaitingIdleStrategy(YieldingIdleStrategy.INSTANCE)
                .driverTimeoutMs(TimeUnit.NANOSECONDS.toMillis(NEVER_NS)));
    }
}
