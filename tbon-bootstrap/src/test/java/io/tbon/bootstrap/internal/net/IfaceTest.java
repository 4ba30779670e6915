package io.tbon.bootstrap.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IfaceTest {
    @ParameterizedTest
    @CsvSource({
        "10.1.0.0/16, 10.1.255.3, true",
        "10.1.0.0/17, 10.1.128.3, false",
        "10.1.0.0/17, 10.1.127.3, true",
        "0.0.0.0/0, fd00::1, false",
        "fd00::/64, fd00::9:1, true",
        "ib0, 10.1.0.1, true",
        "ib1, 10.1.0.1, false"
    })
    void matchesByNameOrPrefix(String iface, String addressOfIb0, boolean matches) throws IOException {
        assertThat(new Iface(iface)
                        .matches("ib0", InetAddress.getByName(addressOfIb0).getAddress()))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "10.0.0.0/33", "10.0.0.0/x", "name/8", "/8"})
    void aMalformedSubnetIsRefused(String iface) {
        assertThatIllegalArgumentException().isThrownBy(() -> new Iface(iface));
    }

    @Test
    void findsThisHostsAddressOrSaysWhichItHas() throws IOException {
        assertThat(new Iface("127.0.0.0/8").address(null).getHostAddress()).isEqualTo("127.0.0.1");
        assertThatIOException()
                .isThrownBy(() -> new Iface("nothing0").address(null))
                .withMessageContainingAll("no interface matches nothing0", "127.0.0.1");
    }
}
