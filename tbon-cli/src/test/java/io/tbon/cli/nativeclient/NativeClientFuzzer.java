package io.tbon.cli.nativeclient;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Payload;
import io.tbon.cli.Client;
import io.tbon.testkit.Command;
import io.tbon.testkit.Result;
import io.tbon.testkit.Running;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Whatever an instance sends, the native client exits by itself, and no sanitizer has anything to say. */
public final class NativeClientFuzzer {
    private static final Payload GREETING = greeting("ANSWERED", "");

    private NativeClientFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        serve(Payload.concat(List.of(GREETING, Payload.wrap(input))));
    }

    static Payload greeting(String ending, String message) {
        return frame(
                1,
                0,
                Payload.writer().putInt(3).putString(ending).putString(message).build());
    }

    static Payload item(Payload body) {
        return frame(2, 1, body);
    }

    /** Returns what the client did after these bytes. In place of the JVM it starts echo. */
    static Result serve(Payload bytes) throws IOException {
        Path directory = Files.createTempDirectory("fuzz");
        Path socket = directory.resolve("socket");
        try (ServerSocketChannel listener =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
                Running client = Command.of(Client.program(), "/bin/echo", "unix://" + socket, "status")
                        .start();
                SocketChannel connection = listener.accept()) {
            try {
                connection.write(bytes.buffer());
                connection.shutdownOutput();
            } catch (IOException hungUpFirst) {
                client.await();
            }
            // An order to exit may name any code, and so look like a signal.
            Result result = client.await();
            assertThat(result.stderr()).doesNotContain("Sanitizer", "runtime error");
            assertThat(result.exitCode() > 128 && !bytes.text().contains("EXIT"))
                    .as(result.toString())
                    .isFalse();
            return result;
        } finally {
            Files.delete(socket);
            Files.delete(directory);
        }
    }

    private static Payload frame(int kind, int call, Payload body) {
        return Payload.writer()
                .append(Payload.wrap(new byte[] {2, (byte) kind}))
                .putInt(body.length())
                .putInt(call)
                .append(body)
                .build();
    }

    static Payload greeted(Payload... frames) {
        return Payload.concat(List.of(GREETING, Payload.concat(List.of(frames))));
    }
}
