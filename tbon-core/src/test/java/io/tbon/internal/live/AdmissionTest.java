package io.tbon.internal.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tbon.Cluster;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Placement;
import io.tbon.Secret;
import io.tbon.StartException;
import io.tbon.Threads;
import io.tbon.Topology;
import io.tbon.Transport;
import io.tbon.internal.membership.Rules;
import io.tbon.internal.membership.TreePlan;
import io.tbon.internal.node.Settings;
import io.tbon.internal.shared.settings.TreeSettings;
import io.tbon.internal.wire.Wire;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AdmissionTest {
    @Test
    void randomDatagramsChangeNothingButACounter() throws IOException {
        try (Cluster cluster = new Cluster(Cluster.tree(2, 2), 2);
                DatagramSocket stranger = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            Random random = new Random(1);
            for (int i = 0; i < 50; i++) {
                byte[] junk = new byte[i * i / 2];
                random.nextBytes(junk);
                stranger.send(new DatagramPacket(
                        junk,
                        junk.length,
                        InetAddress.getLoopbackAddress(),
                        cluster.root().uri().getPort()));
            }
            await().until(() -> cluster.root().counters().datagramsRejected() == 50);
            assertThat(cluster.broker(1).request(0, "id", Payload.EMPTY).join().asLong())
                    .isZero();
        }
    }

    @Test
    void aProcessWithAnotherSecretGetsNoAnswer() {
        try (Overlay root = Cluster.tree(2, 2).processes(2).open()) {
            OverlayBuilder stranger = Cluster.tree(2, 2)
                    .processes(2)
                    .process(1)
                    .secret(Secret.random())
                    .startTimeout(Duration.ofMillis(500));
            assertThatThrownBy(() -> stranger.join(root.uri()))
                    .isInstanceOf(StartException.class)
                    .hasMessageContaining("secret");
            await().until(() -> root.counters().datagramsRejected() > 0);
            assertThat(root.counters().messagesReceived()).isZero();
        }
    }

    @Test
    void aProcessOfAnotherWireVersionIsRefusedByName() {
        Topology pair = Topology.kary(2, 2);

        Settings settings = new Settings(
                TreePlan.of(pair, Placement.of(1, 1)),
                Rules.of(TreeSettings.DEFAULT, 2, false, Duration.ZERO),
                List.of(),
                Map.of(),
                TreeSettings.DEFAULT,
                null,
                null,
                null,
                0,
                0);
        try (Overlay root = Cluster.tree(2, 2).processes(2).open();
                Overlay newer = LiveOverlay.open(
                        settings,
                        new LiveSettings(1, root.secret(), List.of(), null, false, Threads.DEFAULT, null, null),
                        null,
                        Wire.VERSION + 1)) {
            newer.join(root.uri());
            assertThatThrownBy(newer.ready()::join)
                    .hasMessageContaining("process 1 speaks wire version " + (Wire.VERSION + 1)
                            + ", but process 0 speaks version " + Wire.VERSION);
        }
    }

    @Test
    void aRangeWithNoFreePortIsNamed() throws IOException {
        try (DatagramSocket taken = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            int port = taken.getLocalPort();
            assertThatThrownBy(() -> Cluster.tree(2, 2)
                            .transport(Transport.UDP)
                            .ports(port, port)
                            .start())
                    .isInstanceOf(StartException.class)
                    .hasMessageContaining("ports " + port + "-" + port);
        }
    }
}
