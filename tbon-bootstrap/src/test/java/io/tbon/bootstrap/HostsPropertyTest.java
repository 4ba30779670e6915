package io.tbon.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class HostsPropertyTest {
    @Property(seed = "1", tries = 200)
    void aRangeNamesEachNumberWithItsPadding(
            @ForAll @IntRange(max = 1200) int first,
            @ForAll @IntRange(min = 1, max = 120) int count,
            @ForAll @IntRange(min = 1, max = 5) int width) {
        String number = "%0" + width + "d";
        String list = String.format(Locale.ROOT, "n[" + number + "-" + number + "]x", first, first + count - 1);

        assertThat(Hosts.parse(list).list().stream().map(Host::name))
                .containsExactlyElementsOf(IntStream.range(first, first + count)
                        .mapToObj(i -> String.format(Locale.ROOT, "n" + number + "x", i))
                        .toList());
    }

    @Property(seed = "2", tries = 200)
    void slotsKeepTheOrderOfTheirMentions(@ForAll @Size(min = 1, max = 30) List<@IntRange(max = 19) Integer> mentions) {
        List<String> expected = new ArrayList<>();
        mentions.forEach(m -> IntStream.rangeClosed(0, m % 4).forEach(slot -> expected.add("h" + m / 4)));

        Hosts hosts = Hosts.parse(
                mentions.stream().map(m -> "h" + m / 4 + ":" + (m % 4 + 1)).collect(Collectors.joining(",")));

        assertThat(IntStream.of(hosts.slotOrder())
                        .mapToObj(i -> hosts.list().get(i).name()))
                .containsExactlyElementsOf(expected);
    }

    @Property(seed = "3", tries = 1000)
    void anyTextGivesPlainNamesOrOneLineOfRefusal(@ForAll("nearlyHosts") String text) throws IOException {
        HostsFuzzer.fuzzerTestOneInput(text.getBytes(UTF_8));
    }

    @Provide
    Arbitrary<String> nearlyHosts() {
        return Arbitraries.of(
                        "n ab [ ] [1-3] [02,7] - , : :2 @ 1 09 # = slots= (x2) :: $( ; ' é . \n \r \t \0".split(" "))
                .list()
                .ofMaxSize(7)
                .map(parts -> String.join("", parts));
    }
}
