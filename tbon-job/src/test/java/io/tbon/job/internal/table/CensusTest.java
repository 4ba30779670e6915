package io.tbon.job.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Simulation;
import io.tbon.job.HostInventory;
import io.tbon.job.JobRecord;
import io.tbon.job.Resource;
import io.tbon.job.SlotPolicy;
import io.tbon.job.internal.host.HostFacts;
import io.tbon.job.internal.host.HostFactsCodec;
import io.tbon.job.internal.store.Demand;
import io.tbon.job.internal.store.Hold;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.job.internal.store.MemoryStore;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.store.TableStore;
import io.tbon.pmi.RankMap;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A root that starts from a store, on one simulated host of two sockets with four cores each. */
class CensusTest {
    @Test
    void aRestoredJobThatIsBoundToOneSocketLeavesTheOtherFree() {
        MemoryStore store = new MemoryStore(TableStore.HISTORY);
        store.write(new TableStore.Batch(
                List.of(new TableStore.Entry(runningOnOneSocket(), null)), List.of(), null, Map.of()));
        OverlayBuilder tree = Overlay.builder().size(1).processService("job-host", overlay -> CensusTest::tellFacts);
        TableService.install(
                tree,
                new ServiceSettings(ServiceSettings.ONE_A_CORE, SlotPolicy.FIRST_FIT, store, null, Overlay::leave));

        Simulation simulation = Simulation.of(tree, 1);
        simulation.await(simulation.broker(0).overlay().ready(), Duration.ofMinutes(1));
        List<HostInventory> hosts = simulation.await(TableCalls.inventory(simulation.broker(0)), Duration.ofMinutes(1));

        assertThat(hosts.get(0).free().cores()).isEqualTo(4);
    }

    /** Like a real host, it counts sockets only when it is asked to. */
    private static void tellFacts(Request request) {
        Map<Resource, Integer> parts =
                request.payload().isEmpty() ? Map.of(Resource.CORE, 8) : Map.of(Resource.CORE, 8, Resource.SOCKET, 2);
        request.reply(HostFactsCodec.encode(new HostFacts(ServiceSettings.ONE_A_CORE, parts, 0, 0, 0)));
    }

    private static StoredJob runningOnOneSocket() {
        BrokerSet root = BrokerSet.of(0);
        JobRecord record = new JobRecord(
                1,
                "a",
                1,
                root,
                Instant.EPOCH,
                true,
                Optional.empty(),
                "",
                Optional.of(Instant.EPOCH),
                Optional.empty());
        Hold hold = new Hold(1, RankMap.block(root, 1), new Demand(Resource.SOCKET, 1, 0), Map.of(), BrokerSet.EMPTY);
        return new StoredJob(
                record, new StoredJob.Origin(0, 1, "", false), 0, 0, List.of(hold), Payload.EMPTY, KeptOutput.NONE);
    }
}
