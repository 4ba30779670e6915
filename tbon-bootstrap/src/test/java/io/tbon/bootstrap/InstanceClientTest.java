package io.tbon.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.Phase;
import io.tbon.TbonException;
import io.tbon.Threads;
import io.tbon.bootstrap.internal.control.Gateway;
import io.tbon.bootstrap.internal.control.InstanceAddress;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.Jobs;
import io.tbon.job.Signal;
import io.tbon.job.SourceFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstanceClientTest {
    private static final JobSpec CAT =
            JobSpec.builder().command("cat").ranks(1).input(true).build();

    /** A service that finds its instance and its jobs from its overlay alone. */
    private static final Setup OWN_SERVICE = (tree, arguments) -> tree.processService("own", overlay -> {
        Jobs jobs = Jobs.of(overlay);
        CompletableFuture<Instance> instance = Instance.of(overlay);
        return request -> jobs.history(request.broker())
                .thenAccept(history -> request.reply(
                        Payload.of(instance.join().layout().size() + " brokers, " + history.size() + " jobs")));
    });

    private final Instance instance =
            Instance.builder().size(2).setup(OWN_SERVICE).start();
    private final InstanceClient client = InstanceClient.of(instance.uri());

    @AfterEach
    void close() {
        instance.close();
    }

    @Test
    void answersReachTheClientUnchanged() {
        assertThat(List.of(client.status(), instance.client().status())).allSatisfy(status -> assertThat(status)
                .usingRecursiveComparison()
                .ignoringFields("hosts.free.memoryBytes")
                .isEqualTo(instance.status()));
        assertThat(client.layout()).isEqualTo(instance.layout());
        assertThat(client.duration(Phase.READY)).isEqualTo(instance.duration(Phase.READY));
        assertThat(client.ping(1)).isPositive();
    }

    @Test
    void aRefusalKeepsItsKindAndMessage() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.ping(9))
                .withMessage("there is no broker 9; the instance has 0-1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.attach(9))
                .withMessage("there is no job 9, running or recent");
    }

    @Test
    void aSetupsServiceReachesItsInstanceAndJobs() {
        client.detach(JobSpec.builder().mock(true).build());

        assertThat(client.request(1, "own", Payload.EMPTY).join().text()).isEqualTo("2 brokers, 1 jobs");
    }

    @Test
    void aSetupObjectIsRefusedWhereItWouldHaveToTravel() {
        assertThatIllegalArgumentException()
                .isThrownBy(Instance.builder().processes(2).setup(OWN_SERVICE)::start)
                .withMessageContaining("give its class");
    }

    @Test
    void aSubscriberGetsTheRetainedEventAndThenEveryLaterOneUntilTheInstanceEnds() {
        Broker broker = instance.overlay().broker(1);
        broker.retain("tick.kept", Payload.of(0)).join();
        List<Long> heard = new CopyOnWriteArrayList<>();
        CompletableFuture<Throwable> ended = new CompletableFuture<>();

        client.subscribe("tick", event -> heard.add(event.payload().asLong()), ended::complete);
        broker.publish("other", Payload.of(-1));
        LongStream.rangeClosed(1, 3000).forEach(tick -> broker.publish("tick", Payload.of(tick)));
        await().until(() -> heard.contains(3000L));
        client.shutdown();

        assertThat(heard).isEqualTo(LongStream.rangeClosed(0, 3000).boxed().toList());
        assertThat(ended.join()).isInstanceOf(TbonException.class);
        assertThat(Path.of(instance.uri().getPath()).getParent()).doesNotExist();
    }

    @Test
    void aSubscriberThatFallsFarBehindIsToldSo() {
        CompletableFuture<Void> stuck = new CompletableFuture<>();
        CompletableFuture<Throwable> ended = new CompletableFuture<>();
        client.subscribe("big", event -> stuck.join(), ended::complete);

        for (int i = 0; i < 400; i++) {
            instance.overlay()
                    .broker(0)
                    .publish("big", Payload.wrap(new byte[60_000]))
                    .join();
        }
        stuck.complete(null);

        assertThat(ended.join()).hasMessageContaining("behind");
    }

    @Test
    void inputLargerThanAFrameComesBackAsOutput() {
        byte[] bytes = new byte[(16 << 20) + 12_345];
        new Random(1).nextBytes(bytes);
        ByteArrayOutputStream output = new ByteArrayOutputStream();

        Job job = client.launch(CAT);
        job.writeInput(Payload.wrap(bytes));
        job.closeInput();

        assertThat(job.await(output, OutputStream.nullOutputStream()).exitCode())
                .isZero();
        assertThat(Payload.wrap(output.toByteArray())).isEqualTo(Payload.wrap(bytes));
        assertThat(job.started()).isCompleted();
    }

    @Test
    void aClientThatDoesNotReadHoldsTheJobBackButCanStillSignalIt() {
        try (Job job = client.launch(CAT)) {
            CompletableFuture<Boolean> written = job.writeInput(Payload.wrap(new byte[32 << 20]));
            await().during(Duration.ofMillis(300)).until(() -> !written.isDone());
            job.signal(Signal.INT);

            assertThat(job.result().join().exitCode()).isEqualTo(130);
        }
    }

    @Test
    void cancellingOrClosingAJobGivesItsExitCode() {
        try (Job cancelled = client.launch(CAT)) {
            client.cancel(cancelled.id());
            assertThat(cancelled.result().join().exitCode()).isEqualTo(143);
        }
        Job closed = client.launch(CAT);
        closed.close();
        assertThat(closed.result().join().exitCode()).isEqualTo(141);
    }

    @Test
    void aClientThatVanishesTakesItsJobWithIt() {
        try (Gateway connection = new Gateways(InstanceAddress.of(instance.uri()), Threads.DEFAULT, null).open()) {
            new InstanceCall(connection, instance.uri())
                    .stream("launch", CAT.encode()).next().join();
            assertThat(instance.status().jobs()).hasSize(1);
        }

        await().until(() -> instance.status().jobs().isEmpty());
        assertThat(instance.history().get(0).result().orElseThrow().exitCode()).isEqualTo(141);
    }

    @Test
    void aQueuedLaunchThatIsGivenUpDoesNotKeepItsJob() {
        CompletableFuture<Void> still = new CompletableFuture<>();
        instance.firstBroker().execute(still::join);
        CompletableFuture<Thread> caller = new CompletableFuture<>();
        CompletableFuture<Job> launch = Threads.DEFAULT.call("test-launch", () -> {
            caller.complete(Thread.currentThread());
            return client.launch(CAT.toBuilder().queued(true).build());
        });
        try {
            await().until(() -> caller.join().getState() == Thread.State.TIMED_WAITING);
            caller.join().interrupt();
            assertThatThrownBy(launch::join).hasMessageContaining("interrupted");
        } finally {
            still.complete(null);
        }

        client.ping(0);
        await().during(Duration.ofMillis(200)).until(() -> client.outstanding().isEmpty());
    }

    @Test
    void aCopyWhoseFileFailsLeavesNoReaderBehindInTheClientsOwnProcess(@TempDir Path directory) {
        SourceFile failing = new SourceFile(Path.of("file"), Set.of(), new InputStream() {
            @Override
            public int read() throws IOException {
                await().until(InstanceClientTest::aThreadReadsAClientsBytes);
                throw new IOException("a bad disk");
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                return read();
            }
        });
        InstanceCall own = new InstanceCall(Gateway.of(instance.firstBroker()), instance.uri());

        assertThatThrownBy(() -> ServedCopies.send(own, failing, directory, BrokerSet.EMPTY))
                .hasMessage("a bad disk");

        await().until(() -> !aThreadReadsAClientsBytes());
    }

    @Test
    void anInstanceThatEndsFailsTheJob() {
        Job job = client.launch(CAT);
        job.started().join();
        instance.overlay().abort("a test");

        JobResult result = job.await(OutputStream.nullOutputStream(), OutputStream.nullOutputStream());
        assertThat(result.exitCode()).isEqualTo(125);
        assertThat(result.cause()).isEqualTo("the instance stopped while job 1 ran");
    }

    private static boolean aThreadReadsAClientsBytes() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getClassName().endsWith(".ClientInput"));
    }
}
