package io.tbon.cli.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
    @Test
    void offATerminalItPrintsALineAMinute() {
        AtomicLong nowNs = new AtomicLong();
        List<String> printed = new ArrayList<>();
        try (ProgressBar bar = new ProgressBar(false, printed::add, nowNs::get)) {
            for (int done = 0; done < 8; done++) {
                bar.show(done, 8, "size 4");
                nowNs.addAndGet(TimeUnit.SECONDS.toNanos(20));
            }
        }

        assertThat(printed).containsExactly("tbon: 3/8 size 4\n", "tbon: 6/8 size 4\n");
    }
}
