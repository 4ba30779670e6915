package io.tbon.bootstrap.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.tbon.Payload;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class HandoverTest {
    private final byte[] part = Handover.part(Payload.of("a part of a plan"));

    @Test
    void aPartReadsBack() throws IOException {
        assertThat(read(0, part.length)).isEqualTo("a part of a plan");
    }

    @Test
    void anotherVersionIsRefusedByName() {
        part[3] = 9;

        assertThatIOException().isThrownBy(() -> read(0, part.length)).withMessageEndingWith("the root's by 9");
    }

    @Test
    void aLoginThatReadTheInputIsToldFromALauncherThatWentAway() {
        assertThatIOException().isThrownBy(() -> read(2, part.length)).withMessageContaining("by the login");
        assertThatIOException().isThrownBy(() -> read(0, part.length - 1)).withMessageContaining("ended before");
    }

    private String read(int from, int to) throws IOException {
        return Handover.read(new ByteArrayInputStream(part, from, to - from))
                .rest()
                .text();
    }
}
