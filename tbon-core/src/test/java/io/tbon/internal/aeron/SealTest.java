package io.tbon.internal.aeron;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Cryptography;
import io.tbon.Secret;
import io.tbon.spi.BatchCipher;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class SealTest {
    private static final InetSocketAddress HERE = new InetSocketAddress("127.0.0.1", 4000);
    private static final String TEXT = "a value that was put";

    private final Secret secret = Secret.random();
    private final Seal sender = new Seal(new PlainCipher(Cryptography.ofJdk()), secret, 0);
    private final Seal receiver = new Seal(new PlainCipher(Cryptography.ofJdk()), secret, 0);

    @Test
    void aDatagramHidesItsTextAndOpensOnceInAnyOrder() {
        List<byte[]> sealed =
                IntStream.range(0, 100).mapToObj(i -> seal(sender)).toList();
        assertThat(new String(sealed.get(0), ISO_8859_1))
                .doesNotContain("value")
                .hasSize(TEXT.length() + BatchCipher.OVERHEAD);
        for (int i = 99; i >= 0; i--) {
            assertThat(open(sealed.get(i), HERE)).isEqualTo(TEXT);
        }
        IntStream.range(0, 1000).forEach(i -> open(seal(sender), HERE));
        assertThat(sealed).allMatch(datagram -> open(datagram, HERE) == null);
    }

    @Test
    void aSenderThatOthersHaveCrowdedOutIsStillHeardAndNotReplayed() {
        byte[] early = seal(sender);
        assertThat(open(early, HERE)).isEqualTo(TEXT);

        IntStream.range(0, 200)
                .forEach(i -> assertThat(open(seal(new Seal(new PlainCipher(Cryptography.ofJdk()), secret, 0)), HERE))
                        .isEqualTo(TEXT));

        assertThat(open(early, HERE)).isNull();
        assertThat(open(seal(sender), HERE)).isEqualTo(TEXT);
        assertThat(open(early, HERE)).isNull();
    }

    @Test
    void noTwoDatagramsShareAKeyAndNonce() {
        Seal other = new Seal(new PlainCipher(Cryptography.ofJdk()), secret, 0);
        assertThat(List.of(seal(sender), seal(sender), seal(other), seal(other)))
                .extracting(datagram -> new String(datagram, 20, TEXT.length(), ISO_8859_1))
                .doesNotHaveDuplicates();
    }

    @Test
    void aChangeToAnyByteIsRejectedAndSpoilsNothing() {
        open(seal(sender), HERE);
        byte[] sealed = seal(sender);
        for (int i = 0; i < sealed.length; i++) {
            byte[] changed = sealed.clone();
            changed[i] ^= 1;
            assertThat(open(changed, HERE)).isNull();
        }
        assertThat(open(sealed, HERE)).isEqualTo(TEXT);
    }

    @Test
    void aDatagramOfAnotherInstanceOrForAnotherSocketIsRejected() {
        assertThat(open(seal(new Seal(new PlainCipher(Cryptography.ofJdk()), Secret.random(), 0)), HERE))
                .isNull();
        assertThat(open(seal(sender), new InetSocketAddress("127.0.0.1", 4001))).isNull();
    }

    @Test
    void aBatchOpensUpToAChangedDatagramAndOnFromTheNextButNeverTwice() {
        int each = TEXT.length() + BatchCipher.OVERHEAD;
        byte[] batch = seal(sender, 5);
        for (int i = 0; i < each; i++) {
            Seal fresh = new Seal(new PlainCipher(Cryptography.ofJdk()), secret, 0);
            UnsafeBuffer changed = direct(batch);
            changed.putByte(2 * each + i, (byte) (batch[2 * each + i] ^ 1));

            assertThat(IntStream.of(0, 2, 3, 0, 1, 4)
                            .map(first -> fresh.open(
                                    changed, first * each, (5 - first) * each, each, Seal.bytesOf(HERE), true)))
                    .containsExactly(2, 0, 2, 0, 0, 0);
        }
    }

    @Test
    void theDatagramAfterABatchHasACountOfItsOwn() {
        byte[] batch = seal(sender, 3);
        assertThat(receiver.open(direct(batch), 0, batch.length, batch.length / 3, Seal.bytesOf(HERE), true))
                .isEqualTo(3);

        assertThat(open(seal(sender), HERE)).isEqualTo(TEXT);
    }

    @Test
    void aReportThatWaitsAtAnotherSocketIsNotOvertakenByData() {
        byte[] report = seal(sender);
        IntStream.range(0, 2 * ReplayWindow.SIZE).forEach(i -> open(seal(sender), HERE));

        assertThat(receiver.open(direct(report), 0, report.length, report.length, Seal.bytesOf(HERE), false))
                .isOne();
    }

    private static byte[] seal(Seal with) {
        return seal(with, 1);
    }

    private static byte[] seal(Seal with, int datagrams) {
        ByteBuffer plain = direct(TEXT.repeat(datagrams).getBytes(ISO_8859_1)).byteBuffer();
        byte[] bytes = new byte[with.seal(plain, 0, plain.capacity(), TEXT.length(), Seal.bytesOf(HERE))];
        with.sealed.get(0, bytes);
        return bytes;
    }

    private String open(byte[] datagram, InetSocketAddress at) {
        return receiver.open(direct(datagram), 0, datagram.length, datagram.length, Seal.bytesOf(at), true) == 1
                ? ISO_8859_1.decode(receiver.opened.slice(0, TEXT.length())).toString()
                : null;
    }

    private static UnsafeBuffer direct(byte[] bytes) {
        return new UnsafeBuffer(ByteBuffer.allocateDirect(bytes.length).put(bytes));
    }
}
