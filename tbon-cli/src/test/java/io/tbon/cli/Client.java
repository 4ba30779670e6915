package io.tbon.cli;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import java.nio.file.Files;
import java.nio.file.Path;

/** The two ways in which bin/tbon reaches a running instance. */
public enum Client {
    NATIVE,
    JVM;

    /** Returns the native client's program, which a build without a C compiler lacks. */
    public static Path program() {
        String machine = System.getProperty("os.arch").replace("amd64", "x86_64");
        Path program = Checkout.file("tbon-cli/target/lib/tbon-client-" + machine);
        Needs.that(Files.exists(program), "a build with a C compiler");
        return program;
    }

    /** The native client is given no Java, so a command that falls back on the JVM fails. */
    Command of(Command command) {
        if (this == JVM) {
            return command.env("TBON_CLIENT", "jvm");
        }
        program();
        return command.unset("TBON_CLIENT").env("JAVA_HOME", "/nonexistent");
    }
}
