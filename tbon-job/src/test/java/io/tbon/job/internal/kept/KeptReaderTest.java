package io.tbon.job.internal.kept;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Payload;
import io.tbon.job.internal.layout.Varints;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.testkit.Slow;
import java.io.ByteArrayOutputStream;
import org.junit.jupiter.api.Test;

class KeptReaderTest {
    @Test
    @Slow
    void aStreamOfOverTwoGibibytesFromTwoRanksIsReadToItsEnd() {
        long length = 2100L << 20;
        ByteArrayOutputStream order = new ByteArrayOutputStream();
        Varints.write(order, 0, 1, 2, length - 1);
        KeptOutput.Part file = new KeptOutput.Part(Payload.of("out"), length, 0, false);
        KeptOutput known = new KeptOutput(file, KeptOutput.Part.NONE, Payload.wrap(order.toByteArray()), false);
        Payload zeros = Payload.wrap(new byte[1 << 20]);
        KeptReader reader = new KeptReader(part -> completedFuture(zeros.slice(0, Math.min(part.length(), 256 << 10))));

        while (!reader.next(known, false).join().isEmpty()) {
            assertThat(reader.bytesRead()).isLessThanOrEqualTo(length);
        }

        assertThat(reader.bytesRead()).isEqualTo(length);
    }
}
