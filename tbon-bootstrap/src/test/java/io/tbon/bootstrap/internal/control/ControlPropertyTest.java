package io.tbon.bootstrap.internal.control;

import io.tbon.Payload;
import io.tbon.job.JobSpec;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class ControlPropertyTest {
    @Property(seed = "1", tries = 300)
    void anyBytesEndOnlyTheirOwnSession(@ForAll byte[] bytes) {
        ControlSocketFuzzer.fuzzerTestOneInput(bytes);
    }

    @Property(seed = "2", tries = 300)
    void framesInAnyOrderEndOnlyTheirOwnSession(
            @ForAll @Size(max = 8) List<ControlFrame.Kind> kinds, @ForAll byte number) {
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        kinds.forEach(kind -> frames.writeBytes(ControlSocketFuzzer.frame(kind, number & 3, Payload.of(number))));

        ControlSocketFuzzer.fuzzerTestOneInput(frames.toByteArray());
    }

    @Property(seed = "3", tries = 300)
    void aDamagedRequestOrJobEndsOnlyItsOwnSession(@ForAll long seed) {
        Random random = new Random(seed);
        JobSpec job = JobSpec.builder()
                .command("cat")
                .environment(List.of())
                .directory("/")
                .binding(JobSpec.Binding.CORE)
                .build();
        for (byte[] bytes :
                List.of(ControlSocketFuzzer.STREAM.clone(), job.encode().toArray())) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            ControlSocketFuzzer.fuzzerTestOneInput(Arrays.copyOf(bytes, bytes.length - random.nextInt(2)));
        }
    }
}
