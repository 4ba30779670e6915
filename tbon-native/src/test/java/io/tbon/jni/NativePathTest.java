package io.tbon.jni;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.spi.FastPath;
import io.tbon.testkit.Needs;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NativePathTest {
    @Test
    void anOverlayFindsItByItselfAndTalksToOneWithout() {
        Needs.program("cc");
        Needs.file("/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf");
        byte[] bytes = new byte[1 << 20];
        new Random(1).nextBytes(bytes);
        try (Overlay root = process(0).open();
                Overlay other =
                        process(1).fastPath(FastPath.NONE).secret(root.secret()).join(root.uri())) {
            assertThat(other.broker(1).request(0, "echo", Payload.wrap(bytes)).join())
                    .isEqualTo(Payload.wrap(bytes));

            assertThat(root.metrics(Duration.ofSeconds(30)).join().toPrometheus())
                    .containsPattern("tbon_native_cipher\\{process=\"0\".*} 1")
                    .containsPattern("tbon_native_cipher\\{process=\"1\".*} 0")
                    .containsPattern("tbon_batched_datagrams_total\\{process=\"0\".*} [1-9]")
                    .containsPattern("tbon_batched_datagrams_total\\{process=\"1\".*} 0")
                    .doesNotContainPattern("tbon_rejected_datagrams_total\\{.*} [1-9]");
        }
    }

    private static OverlayBuilder process(int number) {
        return Overlay.builder()
                .size(2)
                .processes(2)
                .process(number)
                .service("echo", self -> request -> request.reply(request.payload()));
    }
}
