package io.tbon.internal.aeron;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.CommonContext.InferableBoolean;
import io.aeron.driver.Configuration;
import io.aeron.driver.DefaultCongestionControlSupplier;
import io.aeron.driver.DefaultDenyTerminationValidator;
import io.aeron.driver.DefaultReceiveChannelEndpointSupplier;
import io.aeron.driver.DefaultSendChannelEndpointSupplier;
import io.aeron.driver.MaxMulticastFlowControlSupplier;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.UnicastFlowControl;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NoOpIdleStrategy;

/**
 * Takes back what a new context has read from the {@code aeron.*} system properties. Those are the embedder's, for an Aeron of its own. What
 * {@link Driver} sets is left to it.
 */
final class AeronDefaults {
    private AeronDefaults() {}

    static MediaDriver.Context restore(MediaDriver.Context context) {
        restoreCommon(context);
        context.printConfigurationOnStart(false);
        context.useWindowsHighResTimer(false);
        context.warnIfDirectoryExists(false);
        context.dirDeleteOnStart(false);
        context.dirDeleteOnShutdown(false);
        context.termBufferSparseFile(true);
        context.performStorageChecks(true);
        context.spiesSimulateConnection(false);
        context.reliableStream(true);
        context.tetherSubscriptions(true);
        context.rejoinStream(true);
        context.lowStorageWarningThreshold(Configuration.LOW_FILE_STORE_WARNING_THRESHOLD_DEFAULT);
        context.timerIntervalNs(Configuration.DEFAULT_TIMER_INTERVAL_NS);
        context.untetheredWindowLimitTimeoutNs(Configuration.UNTETHERED_WINDOW_LIMIT_TIMEOUT_DEFAULT_NS);
        context.untetheredLingerTimeoutNs(Aeron.NULL_VALUE);
        context.untetheredRestingTimeoutNs(Configuration.UNTETHERED_RESTING_TIMEOUT_DEFAULT_NS);
        context.statusMessageTimeoutNs(Configuration.STATUS_MESSAGE_TIMEOUT_DEFAULT_NS);
        context.counterFreeToReuseTimeoutNs(Configuration.DEFAULT_COUNTER_FREE_TO_REUSE_TIMEOUT_NS);
        context.retransmitUnicastDelayNs(Configuration.RETRANSMIT_UNICAST_DELAY_DEFAULT_NS);
        context.retransmitUnicastLingerNs(Configuration.RETRANSMIT_UNICAST_LINGER_DEFAULT_NS);
        context.nakUnicastDelayNs(Configuration.NAK_UNICAST_DELAY_DEFAULT_NS);
        context.nakUnicastRetryDelayRatio(Configuration.NAK_UNICAST_RETRY_DELAY_RATIO_DEFAULT);
        context.nakMulticastMaxBackoffNs(Configuration.NAK_MAX_BACKOFF_DEFAULT_NS);
        context.flowControlReceiverTimeoutNs(Configuration.FLOW_CONTROL_RECEIVER_TIMEOUT_DEFAULT_NS);
        context.unicastFlowControlRetransmitReceiverWindowMultiple(16);
        context.multicastFlowControlRetransmitReceiverWindowMultiple(4);
        context.conductorCycleThresholdNs(Configuration.CONDUCTOR_CYCLE_THRESHOLD_DEFAULT_NS);
        context.senderCycleThresholdNs(Configuration.SENDER_CYCLE_THRESHOLD_DEFAULT_NS);
        context.receiverCycleThresholdNs(Configuration.RECEIVER_CYCLE_THRESHOLD_DEFAULT_NS);
        context.nameResolverThresholdNs(Configuration.NAME_RESOLVER_THRESHOLD_DEFAULT_NS);
        context.conductorBufferLength(Configuration.CONDUCTOR_BUFFER_LENGTH_DEFAULT);
        context.toClientsBufferLength(Configuration.TO_CLIENTS_BUFFER_LENGTH_DEFAULT);
        context.errorBufferLength(Configuration.ERROR_BUFFER_LENGTH_DEFAULT);
        context.nakMulticastGroupSize(Configuration.NAK_MULTICAST_GROUP_SIZE_DEFAULT);
        context.publicationTermBufferLength(Configuration.TERM_BUFFER_LENGTH_DEFAULT);
        context.publicationTermWindowLength(0);
        context.ipcPublicationTermWindowLength(0);
        context.socketSndbufLength(Configuration.SOCKET_SNDBUF_LENGTH_DEFAULT);
        context.socketMulticastTtl(Configuration.SOCKET_MULTICAST_TTL_DEFAULT);
        context.mtuLength(Configuration.MTU_LENGTH_DEFAULT);
        context.filePageSize(Configuration.FILE_PAGE_SIZE_DEFAULT);
        context.publicationReservedSessionIdLow(Configuration.PUBLICATION_RESERVED_SESSION_ID_LOW_DEFAULT);
        context.publicationReservedSessionIdHigh(Configuration.PUBLICATION_RESERVED_SESSION_ID_HIGH_DEFAULT);
        context.lossReportBufferLength(Configuration.LOSS_REPORT_BUFFER_LENGTH_DEFAULT);
        context.sendToStatusMessagePollRatio(Configuration.SEND_TO_STATUS_POLL_RATIO_DEFAULT);
        context.resourceFreeLimit(Configuration.RESOURCE_FREE_LIMIT_DEFAULT);
        context.maxResend(Configuration.MAX_RESEND_DEFAULT);
        context.receiverGroupTag(null);
        context.flowControlGroupTag(-1);
        context.flowControlGroupMinSize(0);
        context.receiverGroupConsideration(InferableBoolean.INFER);
        context.resolverName(null);
        context.resolverInterface(null);
        context.resolverBootstrapNeighbor(null);
        context.senderWildcardPortRange(null);
        context.receiverWildcardPortRange(null);
        context.streamSessionLimit(Integer.MAX_VALUE);
        context.terminationValidator(new DefaultDenyTerminationValidator());
        context.congestControlSupplier(new DefaultCongestionControlSupplier());
        context.unicastFlowControlSupplier((channel, stream, registration) -> new UnicastFlowControl());
        context.multicastFlowControlSupplier(new MaxMulticastFlowControlSupplier());
        context.sendChannelEndpointSupplier(new DefaultSendChannelEndpointSupplier());
        context.receiveChannelEndpointSupplier(new DefaultReceiveChannelEndpointSupplier());
        return context.sharedIdleStrategy(NoOpIdleStrategy.INSTANCE);
    }

    static Aeron.Context restore(Aeron.Context context) {
        restoreCommon(context);
        return context.clientName("")
                .preTouchMappedMemory(false)
                .idleSleepDurationNs(TimeUnit.MILLISECONDS.toNanos(16))
                .resourceLingerDurationNs(Aeron.Configuration.RESOURCE_LINGER_DURATION_DEFAULT_NS)
                .closeLingerDurationNs(Aeron.Configuration.CLOSE_LINGER_DURATION_DEFAULT_NS);
    }

    private static void restoreCommon(CommonContext context) {
        context.driverTimeoutMs(CommonContext.DEFAULT_DRIVER_TIMEOUT_MS).enableExperimentalFeatures(false);
    }
}
