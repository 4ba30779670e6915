package io.tbon.pmi.internal.protocol;

import static io.tbon.pmi.internal.protocol.LoneRank.frame;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;

class ParserPropertiesTest {
    @Property(seed = "1", tries = 300)
    void pmi1ReadsBackAnyValueWithoutANewline(@ForAll("values") String any) {
        String value = any.replace('\n', ' ');
        assertThat(new LoneRank().say("cmd=put kvsname=job key=k value=" + value + "\ncmd=get kvsname=job key=k\n"))
                .isEqualTo("cmd=put_result rc=0\ncmd=get_result rc=0 value=" + value + "\n");
    }

    @Property(seed = "2", tries = 300)
    void pmi2ReadsBackAnyValue(@ForAll("values") String value) {
        String field = "value=" + value.replace(";", ";;") + ";";
        assertThat(LoneRank.speakingPmi2().say(frame("cmd=kvs-put;key=k;" + field) + frame("cmd=kvs-get;key=k;")))
                .isEqualTo(
                        frame("cmd=kvs-put-response;rc=0;") + frame("cmd=kvs-get-response;rc=0;found=TRUE;" + field));
    }

    @Property(seed = "3", tries = 1000)
    void pmi1ServesAnyInputAlikeHoweverItIsCut(@ForAll("nearlyPmi1") String input) {
        Pmi1Fuzzer.fuzzerTestOneInput(input.getBytes(ISO_8859_1));
    }

    @Property(seed = "4", tries = 1000)
    void pmi2ServesAnyInputAlikeHoweverItIsCut(@ForAll("nearlyPmi2") String input) {
        Pmi2Fuzzer.fuzzerTestOneInput(input.getBytes(ISO_8859_1));
    }

    @Provide
    Arbitrary<String> values() {
        return Arbitraries.oneOf(
                Arbitraries.strings().withCharRange('\0', '\u00ff').ofMaxLength(1024),
                Arbitraries.strings().withChars("a =;\n").ofMaxLength(12));
    }

    @Provide
    Arbitrary<String> nearlyPmi1() {
        return requests(
                "put,get,init,initack,barrier_in,abort,finalize,publish_name,lookup_name,x\nmcmd=spawn,x\nendcmd",
                " kvsname=job, key=k, value=v, exitcode=, pmi_version=, pmiid=, service=s, port=p,\ntotspawns=,2, ,=",
                "");
    }

    @Provide
    Arbitrary<String> nearlyPmi2() {
        return requests(
                "kvs-put,kvs-get,kvs-fence,fullinit,abort,finalize,info-getnodeattr,name-publish,name-lookup,spawn",
                "key=k;,value=v;,value=;;;,jobid=;,thrid=1;,wait=TRUE;,name=n;,port=p;,exitcode=;,;,=",
                ";");
    }

    /** Lines of real commands with fields in any order, and now and then with noise. */
    private static Arbitrary<String> requests(String commands, String pieces, String afterCommand) {
        Arbitrary<String> fields = Arbitraries.frequencyOf(
                        Tuple.of(30, Arbitraries.of(pieces.split(","))),
                        Tuple.of(
                                1,
                                Arbitraries.strings()
                                        .withCharRange('\0', '\u00ff')
                                        .ofMaxLength(5)))
                .list()
                .ofMaxSize(15)
                .map(list -> String.join("", list));
        return Arbitraries.of(commands.split(","))
                .flatMap(command -> fields.map(rest -> "cmd=" + command + afterCommand + rest + "\n"))
                .list()
                .ofMaxSize(8)
                .map(list -> String.join("", list));
    }
}
