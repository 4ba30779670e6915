package io.tbon.perf.logp;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.Overlay;
import org.junit.jupiter.api.Test;

class LinkMeterTest {
    @Test
    void aTreeInOneProcessHasNoLinkToMeasure() {
        try (Overlay tree = Overlay.builder().size(1).start()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> new LinkMeter(1024, 0.05).measure(tree))
                    .withMessageContaining("two processes");
        }
    }
}
