package io.tbon.internal.aeron;

import io.aeron.Aeron;
import io.aeron.CncFileDescriptor;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.StaticDelayGenerator;
import io.aeron.driver.ThreadingMode;
import io.aeron.driver.reports.LossReportUtil;
import io.aeron.logbuffer.FrameDescriptor;
import io.tbon.spi.BatchCipher;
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
    /** The id of every stream. */
    static final int STREAM = 1;

    /** A stream maps three of these at each end. */
    static final int TERM_LENGTH = 1 << 18;

    static final int LOCAL_MTU = 16 << 10;

    /** The queues between client and driver, and a log of errors. */
    private static final long FIXED_BYTES = 7 << 20;

    private static final int IPV6_AND_UDP_HEADER_BYTES = 48;
    private static final int COUNTERS_A_LINK = 12;
    private static final int LEAST_COUNTERS = 8192;

    /** Aeron's own timeouts give up on a process that has stalled. They never pass, and the tree alone decides who is gone. */
    private static final long NEVER_NS = TimeUnit.DAYS.toNanos(3650);

    private static final int WANTED_RECEIVE_BUFFER = 4 << 20;

    /** More than a driver has when it is launched. */
    private static final int FIRST_COUNTERS = 256;

    /** What is kept of the driver's log of errors, and for each link of its report of losses. */
    private static final int REPORT_BYTES = 64 * 1024;

    private static final int PIECE_BYTES = 64 * 1024;

    private Driver() {}

    /** Aeron's largest frame on a path that carries IP packets of this size. */
    static int mtuWithin(int packetBytes) {
        return Math.min(
                LOCAL_MTU,
                (packetBytes - IPV6_AND_UDP_HEADER_BYTES - BatchCipher.OVERHEAD) & -FrameDescriptor.FRAME_ALIGNMENT);
    }

    /** Each link maps a stream in each direction, and the brokers of the process one more. */
    static long sharedMemoryBytes(int links) {
        long counterBytes = (long) counters(links) * (CountersReader.COUNTER_LENGTH + CountersReader.METADATA_LENGTH);
        return FIXED_BYTES + counterBytes + 3L * (1 + 2 * links) * TERM_LENGTH;
    }

    /** Enough for twice the links of the plan, since a process may adopt orphans. */
    private static int counters(int links) {
        return Math.max(LEAST_COUNTERS, countersInUse(links));
    }

    private static int countersInUse(int links) {
        return FIRST_COUNTERS + 2 * links * COUNTERS_A_LINK;
    }

    static MediaDriver.Context context(String directory, int links, DriverClock clock, ErrorHandler errors) {
        AeronRange.check();
        MediaDriver.Context context = new MediaDriver.Context();
        AeronRange.useNoAsyncThread(context);
        return (embedderSetsAeron() ? AeronDefaults.restore(context) : context)
                .nanoClock(clock)
                .senderCachedNanoClock(clock.cached)
                .receiverCachedNanoClock(clock.cached)
                .aeronDirectoryName(directory)
                .errorHandler(errors)
                .threadingMode(ThreadingMode.INVOKER)
                .counterValuesBufferLength(counters(links) * CountersReader.COUNTER_LENGTH)
                .ipcTermBufferLength(TERM_LENGTH)
                .ipcMtuLength(LOCAL_MTU)
                .socketRcvbufLength(0)
                .initialWindowLength(2 * LOCAL_MTU)
                .reResolutionCheckIntervalNs(0)
                .unicastFeedbackDelayGenerator(new StaticDelayGenerator(0, Resends.SHORTEST_WAIT_NS))
                .clientLivenessTimeoutNs(NEVER_NS)
                .publicationUnblockTimeoutNs(2 * NEVER_NS)
                .imageLivenessTimeoutNs(DriverClock.STREAM_TIMEOUT_NS)
                .publicationLingerTimeoutNs(0)
                .publicationConnectionTimeoutNs(NEVER_NS);
    }

    /** Fits the window to the socket buffer that the kernel grants, which on stock Linux is about 208 KiB. */
    static void fitUdp(MediaDriver.Context context) throws IOException {
        try (DatagramChannel trial = DatagramChannel.open()) {
            int granted = trial.setOption(StandardSocketOptions.SO_RCVBUF, WANTED_RECEIVE_BUFFER)
                    .getOption(StandardSocketOptions.SO_RCVBUF);
            context.publicationTermBufferLength(TERM_LENGTH)
                    .socketRcvbufLength(granted)
                    .socketSndbufLength(trial.setOption(StandardSocketOptions.SO_SNDBUF, TERM_LENGTH)
                            .getOption(StandardSocketOptions.SO_SNDBUF))
                    .initialWindowLength(Math.min(TERM_LENGTH, granted) / 2);
        }
    }

    /**
     * The driver's control file ends in 9 MiB that are nearly all zeros: the counters' labels, their values, and a log of errors.
     * Cutting that off and adding it again gives back the pages that the driver has touched. Those that these links will use are
     * then taken, since later there may be none, and so are those before the cut, which the command's copy of Aeron does not touch.
     * No other thread may use the driver yet.
     */
    static void fitControlFile(MediaDriver.Context launched, DriverDirectory directory, int links) throws IOException {
        if (System.getProperty("os.name").equals("Linux")) {
            AtomicBuffer values = launched.countersValuesBuffer();
            byte[] usedValues = new byte[FIRST_COUNTERS * CountersReader.COUNTER_LENGTH];
            values.getBytes(0, usedValues);
            try (RandomAccessFile control = new RandomAccessFile(launched.cncFile(), "rw")) {
                long length = control.length();
                long labelsAt = (long) CncFileDescriptor.META_DATA_LENGTH
                        + launched.conductorBufferLength()
                        + launched.toClientsBufferLength();
                long cutAt = labelsAt + (long) FIRST_COUNTERS * CountersReader.METADATA_LENGTH;
                long valuesAt = labelsAt + launched.countersMetaDataBuffer().capacity();
                long inUse = countersInUse(links);
                byte[] piece = new byte[PIECE_BYTES];
                for (long at = 0; at < cutAt; at += PIECE_BYTES) {
                    control.readFully(piece);
                    control.seek(at);
                    control.write(piece);
                }
                control.setLength(cutAt);
                control.setLength(length);
                directory.fill(launched.cncFile(), cutAt, (inUse - FIRST_COUNTERS) * CountersReader.METADATA_LENGTH);
                directory.fill(launched.cncFile(), valuesAt, inUse * CountersReader.COUNTER_LENGTH);
                directory.fill(launched.cncFile(), valuesAt + values.capacity(), REPORT_BYTES);
            }
            directory.fill(
                    LossReportUtil.file(launched.aeronDirectoryName()),
                    0,
                    Math.min(launched.lossReportBufferLength(), (long) REPORT_BYTES * links));
            values.putBytes(0, usedValues);
        }
    }

    private static boolean embedderSetsAeron() {
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("aeron.")) {
                return true;
            }
        }
        return false;
    }

    static Aeron connect(MediaDriver driver, ErrorHandler errors, ErrorHandler handlerErrors) {
        Aeron.Context context = new Aeron.Context();
        return Aeron.connect((embedderSetsAeron() ? AeronDefaults.restore(context) : context)
                .aeronDirectoryName(driver.aeronDirectoryName())
                .errorHandler(errors)
                .subscriberErrorHandler(handlerErrors)
                .useConductorAgentInvoker(true)
                .driverAgentInvoker(driver.sharedAgentInvoker())
                .clientLock(NoOpLock.INSTANCE)
                .awaitingIdleStrategy(YieldingIdleStrategy.INSTANCE)
                .driverTimeoutMs(TimeUnit.NANOSECONDS.toMillis(NEVER_NS)));
    }
}
