package io.tbon.internal.observe;

import static io.tbon.Metric.counter;
import static io.tbon.Metric.gauge;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Counters;
import io.tbon.Membership;
import io.tbon.Metric;
import io.tbon.MetricSource;
import io.tbon.Metrics;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.PayloadWriter;
import io.tbon.Service;
import io.tbon.internal.collective.BuiltInReducer;
import io.tbon.internal.loop.DurationCounts;
import io.tbon.internal.loop.UserCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What a process measures, and the survey that gathers it from all. */
public final class ProcessMetrics {
    private ProcessMetrics() {}

    public static CompletableFuture<Metrics> gather(Overlay overlay, Duration deadline) {
        Membership members = overlay.membership();
        BrokerSet leads = overlay.placement().leads(members.all().minus(members.offline()));
        Broker from = overlay.brokers().get(0);
        return from.survey(leads, Observer.METRICS, Payload.EMPTY, BuiltInReducer.JOIN, deadline)
                .thenApply(survey -> {
                    PayloadWriter table = Payload.writer().append(survey.value().orElse(Payload.EMPTY));
                    for (int lead : leads.minus(survey.answered())) {
                        int process = overlay.placement().processOf(lead);
                        MetricTable.write(table, process, members.member(lead).host(), up(0));
                    }
                    return Metrics.decode(table.build());
                });
    }

    /** For the loop: returns this process's table. */
    static Payload read(Overlay overlay, Gauges gauges, long membershipChanges, long droppedRecords) {
        Broker first = overlay.brokers().get(0);
        Membership members = overlay.membership();
        List<Metric> metrics = new ArrayList<>(List.of(up(1)));
        metrics.addAll(traffic(overlay.counters(), gauges));
        metrics.addAll(List.of(
                histogram("tbon_request_seconds", "Time to the answer of a call with a deadline.", gauges.requests()),
                histogram("tbon_loop_pass_seconds", "Time of a pass of the loop that had work.", gauges.passes()),
                gauge(
                        "tbon_loop_longest_pass_seconds",
                        "The longest pass of the loop in the last one to two minutes.",
                        gauges.passes().recentLongestSeconds(first.nanoTime())),
                counter(
                        "tbon_membership_changes_total",
                        "Batches of losses, joins and departures since this process joined.",
                        membershipChanges),
                gauge(
                        "tbon_lost_brokers",
                        "Brokers that are lost.",
                        members.lost().size()),
                gauge(
                        "tbon_offline_brokers",
                        "Brokers that have not joined, or have left.",
                        members.offline().size()),
                counter("tbon_dropped_log_records_total", "Log records past the rate limit.", droppedRecords)));
        for (Service service : gauges.services().ofProcess()) {
            if (service instanceof MetricSource source) {
                gauges.userCode().run(UserCode.ANY_BROKER, () -> metrics.addAll(List.copyOf(source.metrics())));
            }
        }
        PayloadWriter table = Payload.writer();
        Set<String> names = new HashSet<>();
        for (Metric metric : metrics) {
            if (names.add(metric.name())) { // Prometheus refuses a second sample with the same labels.
                MetricTable.write(
                        table, overlay.process(), members.member(first.id()).host(), metric);
            }
        }
        return table.build();
    }

    private static List<Metric> traffic(Counters counters, Gauges gauges) {
        return List.of(
                counter("tbon_sent_messages_total", "Messages handed to the transport.", counters.messagesSent()),
                counter(
                        "tbon_received_messages_total",
                        "Messages taken from the transport.",
                        counters.messagesReceived()),
                counter("tbon_sent_bytes_total", "Bytes handed to the transport.", counters.bytesSent()),
                counter("tbon_received_bytes_total", "Bytes taken from the transport.", counters.bytesReceived()),
                counter("tbon_sent_datagrams_total", "UDP datagrams sent.", gauges.traffic().datagramsSent),
                counter(
                        "tbon_batched_datagrams_total",
                        "Those of them that shared a system call with others.",
                        gauges.traffic().datagramsBatched),
                gauge("tbon_native_cipher", "Whether libcrypto encrypts them.", gauges.traffic().nativeCipher ? 1 : 0),
                counter(
                        "tbon_retransmits_total",
                        "Times that Aeron sent lost data again.",
                        gauges.traffic().retransmits()),
                counter(
                        "tbon_rejected_datagrams_total",
                        "Datagrams that no member had sealed, or that were replayed.",
                        counters.datagramsRejected()),
                gauge("tbon_queued_bytes", "Bytes that wait for a link to have room.", (double)
                        counters.backlogBytes()),
                gauge("tbon_queued_tasks", "Tasks that wait for the loop.", (double) counters.queuedTasks()),
                gauge("tbon_requests_in_flight", "Calls of this process that are not answered.", (double)
                        counters.requestsInFlight()));
    }

    private static Metric up(int value) {
        return gauge("tbon_up", "Whether the process answered in time.", value);
    }

    private static Metric histogram(String name, String help, DurationCounts counts) {
        return new Metric(name, help, Metric.Type.HISTOGRAM, counts.sumSeconds(), counts.buckets());
    }
}
