package io.tbon.jni;

import static io.tbon.spi.BatchCipher.HEADER_BYTES;
import static io.tbon.spi.BatchCipher.OVERHEAD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.tbon.Cryptography;
import io.tbon.internal.aeron.PlainCipher;
import io.tbon.spi.BatchCipher;
import io.tbon.testkit.Needs;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The JDK is the oracle. */
class NativeCipherTest {
    private static final int OFFSET = 3;

    private final BatchCipher jdk = new PlainCipher(Cryptography.ofJdk());
    private final BatchCipher library = new NativePath().cipher();
    private final Random random = new Random(1);

    @BeforeEach
    void needTheLibrary() {
        Needs.that(library != null, "a C compiler and libcrypto");
    }

    @AfterEach
    void close() {
        if (library != null) {
            library.close();
        }
    }

    @Test
    void keysThatTakeTurnsGiveTheJdksBytesAndOpenThem() {
        List<byte[]> secrets = List.of(bytes(32), bytes(32));
        List<BatchCipher.Key> keys = secrets.stream().map(library::aesGcm).toList();
        for (int each : new int[] {1, 15, 16, 17, 1408, 1408, 1408, 16_384, 65_000, 3}) {
            int which = random.nextInt(2);
            int datagrams = 1 + random.nextInt(Math.min(64, 65_507 / (each + OVERHEAD)));
            int length = datagrams * each - random.nextInt(each);
            byte[] associated = bytes(random.nextInt(19));
            ByteBuffer plain = direct(OFFSET + length);
            ByteBuffer expected = direct(length + datagrams * OVERHEAD);
            expected.putLong(BatchCipher.ID_BYTES, 0xffff_fffeL); // The counts carry over a word's end.
            ByteBuffer sealed = direct(expected.capacity()).put(0, expected, 0, HEADER_BYTES);
            ByteBuffer opened = direct(sealed.capacity());

            jdk.aesGcm(secrets.get(which)).seal(associated, plain, OFFSET, length, each, expected);
            keys.get(which).seal(associated, plain, OFFSET, length, each, sealed);

            assertThat(sealed).isEqualTo(expected);
            assertThat(keys.get(which).open(associated, sealed, 0, sealed.capacity(), each + OVERHEAD, opened))
                    .isEqualTo(datagrams);
            assertThat(opened.slice(0, length)).isEqualTo(plain.slice(OFFSET, length));
            assertThat(keys.get(1 - which).open(associated, sealed, 0, sealed.capacity(), each + OVERHEAD, opened))
                    .isZero();
        }
    }

    @Test
    void aChangeToAnyByteFromTheNonceOnEndsTheBatchThereAndGivesNoText() {
        BatchCipher.Key key = library.aesGcm(bytes(32));
        byte[] associated = bytes(6);
        int each = 40 + OVERHEAD;
        ByteBuffer sealed = direct(3 * each);
        ByteBuffer opened = ByteBuffer.allocateDirect(3 * each);
        key.seal(associated, direct(120), 0, 120, 40, sealed);

        for (int i = each + HEADER_BYTES - Cryptography.NONCE_BYTES; i < 2 * each; i++) {
            sealed.put(i, (byte) ~sealed.get(i));
            assertThat(key.open(associated, sealed, 0, 3 * each, each, opened)).isOne();
            sealed.put(i, (byte) ~sealed.get(i));
        }
        assertThat(opened.slice(40, 80)).isEqualTo(ByteBuffer.allocate(80));
        assertThat(key.open(bytes(6), sealed, 0, 3 * each, each, opened)).isZero();
        assertThat(key.open(associated, sealed, 0, 3 * each, each, opened)).isEqualTo(3);
    }

    @Test
    void junkOfAnyLengthAndCutOpensNothing() {
        BatchCipher.Key key = library.aesGcm(bytes(32));
        for (int length = 1; length < 3 * OVERHEAD; length++) {
            ByteBuffer junk = direct(length);
            ByteBuffer opened = direct(length);
            for (int each = -1; each <= length + 1; each++) {
                assertThat(key.open(bytes(6), junk, 0, length, each, opened)).isZero();
            }
        }
    }

    @Test
    void bytesOutsideADirectBufferAndAClosedCipherAreRefused() {
        BatchCipher.Key key = library.aesGcm(bytes(32));
        byte[] none = {};

        assertThatIndexOutOfBoundsException().isThrownBy(() -> key.seal(none, direct(9), 0, 10, 10, direct(99)));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> key.seal(none, direct(10), 0, 10, 5, direct(81)));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> key.open(none, direct(50), -1, 50, 50, direct(50)));
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> key.open(none, ByteBuffer.allocate(50), 0, 50, 50, direct(50)));
        library.close();
        assertThatIllegalStateException().isThrownBy(() -> key.seal(none, direct(10), 0, 10, 10, direct(99)));
    }

    @Test
    void itsHmacIsTheJdksAndItsRandomBytesDiffer() {
        byte[] key = bytes(32);
        byte[] first = new byte[300];
        byte[] second = new byte[300];
        library.random(first);
        library.random(second);

        assertThat(library.hmacSha256(key, first)).isEqualTo(jdk.hmacSha256(key, first));
        assertThat(ByteBuffer.wrap(first, 288, 12)).isNotEqualTo(ByteBuffer.wrap(second, 288, 12));
    }

    private ByteBuffer direct(int length) {
        return ByteBuffer.allocateDirect(length).put(0, bytes(length));
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
