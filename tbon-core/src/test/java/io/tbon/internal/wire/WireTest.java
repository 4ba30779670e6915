package io.tbon.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.tbon.Payload;
import io.tbon.internal.messaging.Fragments;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class WireTest {
    private static final Frame QUERY = Frame.of(Kind.QUERY, 1, 0, "big").withBody(Payload.wrap(new byte[1 << 20]));

    /** A link that is connected to an inbox, by a carrier that has room for so many messages. */
    private static final class Connection implements Outgoing.Sink {
        final Outgoing outgoing = new Outgoing();
        final Received received = new Received();
        final ByteQueue carried = new ByteQueue();
        final List<Integer> lengths = new ArrayList<>();
        final int messageBytes;
        int room;

        Connection(int messageBytes) {
            this.messageBytes = messageBytes;
        }

        @Override
        public int messageBytes() {
            return messageBytes;
        }

        @Override
        public boolean offer(DirectBuffer bytes, int offset, int length) {
            if (room == 0) {
                return false;
            }
            room--;
            lengths.add(length);
            carried.add(bytes, offset, length);
            received.inbox.onMessage(lengths.size(), bytes, offset, length);
            return true;
        }

        void carry(int messages) {
            room = messages;
            outgoing.flush(this);
        }

        List<Frame> carryAll() {
            carry(Integer.MAX_VALUE);
            assertThat(outgoing.backlogBytes()).isZero();
            return received.frames;
        }
    }

    @Property(seed = "1", tries = 100)
    void framesCutAnywhereArriveWholeAndInTheOrderOfTheirFlow(@ForAll long seed) {
        Random random = new Random(seed);
        Connection link = new Connection(1 + random.nextInt(20_000));
        link.outgoing.sharing = random.nextBoolean();
        List<Frame> sent = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            Frame frame = randomFrame(random, random.nextInt(4) == 0 ? 100_000 : 700);
            sent.add(frame);
            if (link.outgoing.isClear() && frame.head().isEmpty() && random.nextBoolean()) {
                ByteQueue encoded = new ByteQueue();
                new FrameCodec().write(frame, FrameCodec.Body.FOLLOWS, encoded);
                encoded.add(frame.body());
                link.room = random.nextInt(10);
                link.outgoing.addEncoded(encoded.buffer(), encoded.start(), encoded.length(), link);
            } else {
                link.outgoing.add(frame);
            }
            link.carry(random.nextInt(10));
        }
        assertThat(link.carryAll().stream().collect(Collectors.groupingBy(Frame::flow)))
                .isEqualTo(sent.stream().collect(Collectors.groupingBy(Frame::flow)));
    }

    @Property(seed = "2", tries = 500)
    void damagedBytesAreFramesOrCalledMalformed(@ForAll long seed) {
        Random random = new Random(seed);
        Connection link = new Connection(1000);
        link.outgoing.sharing = true;
        link.outgoing.add(randomFrame(random, 20));
        link.outgoing.add(Frame.of(Kind.RESULT, 1).withBody(Payload.wrap(new byte[513])));
        link.carryAll();
        byte[] bytes = link.carried.copy(0, link.carried.length()).toArray();
        random.ints(3, 0, 150).forEach(at -> bytes[at] = (byte) random.nextInt());
        assertThatCode(() -> WireFuzzer.fuzzerTestOneInput(bytes)).doesNotThrowAnyException();
    }

    @Test
    void aBodyForSeveralBrokersCrossesOnceUntilItIsForgotten() {
        Connection link = new Connection(1000);
        link.outgoing.sharing = true;
        link.outgoing.add(QUERY.hop(0, 0, 1));
        link.outgoing.add(QUERY.hop(0, 0, 2));
        List<Frame> frames = link.carryAll();
        assertThat(link.carried.length()).isBetween(1 << 20, (1 << 20) + 200);
        assertThat(frames.get(0).body()).isSameAs(frames.get(1).body());

        link.outgoing.forget();
        link.outgoing.add(QUERY.hop(0, 0, 3));
        assertThat(link.carryAll()).extracting(Frame::to).containsExactly(1, 2, 3);
        assertThat(frames.get(2).body())
                .isEqualTo(QUERY.body())
                .isNotSameAs(frames.get(0).body());
    }

    @Test
    void aControlMessageAndThenASmallFrameOvertakeTheFragmentsThatWait() {
        Connection link = new Connection(1000);
        Fragments.of(QUERY, Fragments.BYTES).forEach(link.outgoing::add);
        link.outgoing.add(Frame.of(Kind.REPLY, 2));
        link.outgoing.add(Frame.of(Kind.CONTROL, 0));
        assertThat(link.carryAll())
                .extracting(Frame::kind)
                .startsWith(Kind.QUERY, Kind.CONTROL, Kind.QUERY, Kind.REPLY, Kind.QUERY);
    }

    @Test
    void everyMessageOfABurstButTheLastIsFull() {
        Connection link = new Connection(1372);
        Fragments.of(QUERY, Fragments.BYTES).forEach(link.outgoing::add);
        link.carryAll();
        assertThat(link.lengths.subList(0, link.lengths.size() - 1)).containsOnly(1372);
    }

    @Test
    void fragmentsArriveInTheArrayOfTheirWholeBody() {
        Connection link = new Connection(1000);
        byte[] body = new byte[link.received.joined.length];
        new Random(1).nextBytes(body);
        Fragments.of(Frame.of(Kind.REPLY, 1).withBody(Payload.wrap(body)), 10_000)
                .forEach(link.outgoing::add);
        assertThat(link.carryAll()).hasSize(7);
        assertThat(link.received.joined).isEqualTo(body);
    }

    @Test
    void aMissingMessageIsNoticed() {
        assertThatExceptionOfType(BrokenStreamException.class)
                .isThrownBy(() -> new Received().inbox.onMessage(2, new UnsafeBuffer(new byte[1]), 0, 1));
    }

    private static Frame randomFrame(Random random, int mostBytes) {
        byte[] body = new byte[random.nextInt(mostBytes)];
        random.nextBytes(body);
        List<Kind> kinds = new ArrayList<>(List.of(Kind.values()));
        kinds.remove(Kind.FORGET);
        Frame frame = Frame.of(
                        kinds.get(random.nextInt(kinds.size())),
                        random.nextInt(3),
                        random.nextInt(),
                        "é".repeat(random.nextInt(3)))
                .between(random.nextInt(2), random.nextInt(2))
                .hop(random.nextInt(), random.nextInt(), random.nextInt())
                .withBody(Payload.wrap(body));
        return random.nextBoolean() ? frame : frame.withHead(Payload.of(random.nextInt(2)));
    }
}
