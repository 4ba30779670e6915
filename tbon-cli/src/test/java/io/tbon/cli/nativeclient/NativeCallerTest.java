package io.tbon.cli.nativeclient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.bootstrap.Instance;
import io.tbon.cli.nativeclient.ClientMessages.ClientNews;
import io.tbon.cli.nativeclient.ClientMessages.Happening;
import io.tbon.cli.nativeclient.ClientMessages.TypedCommand;
import io.tbon.job.ResourceLimits;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;

class NativeCallerTest {
    private final Request request = (Request) Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Request.class}, (self, method, arguments) -> null);

    /** A bulk would take the start of a line for the last line, and run it. */
    @Test
    void theInputOfAClientThatIsKilledFailsAndDoesNotEnd() throws IOException {
        TypedCommand command = new TypedCommand(
                "", "", List.of(), List.of(), Payload.EMPTY, ResourceLimits.ofThisProcess(), List.of(), 0, false);
        try (Instance instance = Instance.builder().controlSocket(false).start()) {
            NativeCaller caller = new NativeCaller(request, command, instance, Runnable::run);
            InputStream input = caller.openStreams().in();
            caller.learn(new ClientNews(1, Happening.INPUT, 0, Payload.of("cut")), request);
            assertThat(input.readNBytes(3)).asString().isEqualTo("cut");

            caller.onGone();

            assertThatThrownBy(input::read).hasMessage("the client has gone");
        }
    }
}
