package io.tbon.cli.instance;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Payload;
import io.tbon.UnknownBrokerException;
import io.tbon.UnknownServiceException;
import io.tbon.bootstrap.Host;
import io.tbon.bootstrap.Hosts;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.InstanceException;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.bootstrap.internal.shared.ClientTopics;
import io.tbon.bootstrap.internal.shared.HostBrokersCodec;
import io.tbon.job.HostInventory;
import io.tbon.job.JobRecord;
import io.tbon.job.internal.shared.JobRecordCodec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** What commands ask of an instance by topic, since {@link InstanceClient} has no method for it. */
public final class InstanceQueries {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long ASK_AGAIN_MS = 500;

    /** One that cannot read its topology never tells. */
    private static final int ASKS_OF_A_RUNNING_HOST = 20;

    private InstanceQueries() {}

    public static BrokerSet brokersOn(InstanceClient client, Hosts hosts) {
        return HostBrokersCodec.decode(ask(client, ClientTopics.HOSTS)).all(names(hosts));
    }

    /** Returns a broker for each slot of these hosts. */
    public static int[] slotsOn(InstanceClient client, Hosts hosts) {
        return HostBrokersCodec.decode(ask(client, ClientTopics.HOSTS)).slots(names(hosts), hosts.slotOrder());
    }

    /** Waits for the hosts that have not told their sizes, and so are listed with no slots: for a slow one until it is lost, and for any other briefly. */
    public static List<HostInventory> heardHosts(InstanceClient client) {
        List<HostInventory> hosts = client.inventory();
        for (int asked = 1;
                hosts.stream().anyMatch(InstanceQueries::isUnheard)
                        && (asked < ASKS_OF_A_RUNNING_HOST || anySlow(client));
                asked++) {
            try {
                Thread.sleep(ASK_AGAIN_MS);
            } catch (InterruptedException e) {
                throw new CancellationException("the client has gone");
            }
            hosts = client.inventory();
        }
        return hosts;
    }

    /** Returns the jobs that the processes within reach lead. */
    public static List<JobRecord> led(InstanceClient client) {
        return JobRecordCodec.decodeAll(ask(client, ClientTopics.LED));
    }

    /** The thread is interrupted when a native client has gone. */
    public static Payload await(CompletableFuture<Payload> answer) {
        try {
            return answer.get();
        } catch (InterruptedException e) {
            answer.cancel(false);
            throw new CancellationException("the client has gone");
        } catch (ExecutionException e) {
            boolean mistyped =
                    e.getCause() instanceof UnknownBrokerException || e.getCause() instanceof UnknownServiceException;
            throw mistyped ? new IllegalArgumentException(Causes.of(e), e) : new InstanceException(Causes.of(e), e);
        }
    }

    private static boolean isUnheard(HostInventory host) {
        return host.total().cores() == 0
                && !host.brokers().minus(host.draining()).isEmpty();
    }

    private static boolean anySlow(InstanceClient client) {
        return client.status().brokers().stream().anyMatch(member -> member.state() == BrokerState.SLOW);
    }

    private static Payload ask(InstanceClient client, String topic) {
        return await(client.request(InstanceClient.OWN_BROKER, topic, Payload.EMPTY, PATIENCE));
    }

    private static List<String> names(Hosts hosts) {
        return hosts.list().stream().map(Host::name).toList();
    }
}
