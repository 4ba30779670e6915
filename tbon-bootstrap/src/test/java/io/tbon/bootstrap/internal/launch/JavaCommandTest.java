package io.tbon.bootstrap.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Command;
import java.util.List;
import org.junit.jupiter.api.Test;

class JavaCommandTest {
    @Test
    void aDaemonInheritsStartUpFlagsButNotThoseThatOnlyOneProcessCanHave() {
        List<String> own = List.of(("-XX:SharedArchiveFile=a.jsa -XX:ArchiveClassesAtExit=b.jsa -agentlib:jdwp=x -Xms9g"
                        + " --add-opens java.base/p=ALL-UNNAMED -cp -Dodd.jar -Dk=v Main -Dargument=1")
                .split(" "));

        assertThat(JavaCommand.inheritedOptions(own))
                .containsExactly(
                        "-XX:-UsePerfData",
                        "-XX:SharedArchiveFile=a.jsa",
                        "--add-opens=java.base/p=ALL-UNNAMED",
                        "-Dk=v");
    }

    @Test
    void aWordSurvivesTheRemoteShell() {
        String word = "a 'b' \"c\" $(exit 1) `d` \\ *\n";

        assertThat(Command.of("sh", "-c", "printf %s " + Launch.quoted(word))
                        .run()
                        .stdout())
                .isEqualTo(word);
    }
}
