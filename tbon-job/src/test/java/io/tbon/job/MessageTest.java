package io.tbon.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.codegen.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The codecs that the build writes, on one message in two releases. */
class MessageTest {
    enum Colour {
        RED,
        GREEN
    }

    record Part(String name, int[] numbers) {}

    @Message
    record Earlier(long id, Colour colour) {}

    @Message
    record Later(
            long id,
            Colour colour,
            List<Part> parts,
            Map<String, List<Duration>> times,
            Optional<Instant> when,
            OptionalInt code,
            @Nullable BrokerSet brokers,
            String text) {}

    @Message
    static final class EarlierSettings {
        int size = 1;
    }

    @Message
    static final class LaterSettings {
        int size = 1;
        String shape = "round";
        final List<String> words = new ArrayList<>();

        void check() {
            if (size < 1) {
                throw new IllegalArgumentException("too small");
            }
        }
    }

    private final Later later = new Later(
            7,
            Colour.GREEN,
            List.of(new Part("é", new int[] {1, -2}), new Part("", new int[0])),
            Map.of("a", List.of(Duration.ofNanos(3))),
            Optional.of(Instant.ofEpochMilli(5)),
            OptionalInt.of(0),
            BrokerSet.of(1, 9),
            "end");

    @Test
    void everyKindOfFieldComesBack() {
        assertThat(LaterCodec.decode(LaterCodec.encode(later)))
                .usingRecursiveComparison()
                .isEqualTo(later);
    }

    @Test
    void anOlderReaderSkipsNewFieldsAndListsJoinEndToEnd() {
        Payload one = LaterCodec.encodeAll(List.of(later));

        assertThat(EarlierCodec.decodeAll(Payload.concat(List.of(one, one))))
                .containsExactly(new Earlier(7, Colour.GREEN), new Earlier(7, Colour.GREEN));
    }

    @Test
    void whatAnOlderWriterLeftOutIsEmptyOrKeepsItsInitialValue() {
        assertThat(LaterCodec.decode(EarlierCodec.encode(new Earlier(7, Colour.RED))))
                .isEqualTo(
                        new Later(7, Colour.RED, List.of(), Map.of(), Optional.empty(), OptionalInt.empty(), null, ""));
        assertThat(LaterSettingsCodec.decode(EarlierSettingsCodec.encode(new EarlierSettings())).shape)
                .isEqualTo("round");
    }

    @Test
    void aCopyOfSettingsSharesNoListAndDecodingChecksThem() {
        LaterSettings settings = new LaterSettings();
        settings.words.add("one");
        settings.size = 0;
        LaterSettings copy = LaterSettingsCodec.copy(settings);
        settings.words.add("two");

        assertThat(copy.words).containsExactly("one");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LaterSettingsCodec.decode(LaterSettingsCodec.encode(copy)))
                .withMessage("too small");
    }

    @Test
    void anUnknownConstantIsRefusedByName() {
        Payload blue = Payload.writer().putInt(2).putLong(7).putString("BLUE").build();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> EarlierCodec.decode(blue))
                .withMessageContaining("Colour BLUE");
    }
}
