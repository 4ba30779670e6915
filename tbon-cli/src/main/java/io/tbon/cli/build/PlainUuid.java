package io.tbon.cli.build;

import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * A random UUID without the JDK's security providers, which are slow to start. Aeron draws one to number its receivers. That
 * number is no secret, and tells receivers apart only where a stream has several, as none of TBON's has.
 */
final class PlainUuid {
    static final String CALLER = "io/aeron/driver/media/ReceiveChannelEndpointThreadLocals";
    static final String METHOD = "randomUUID";

    private PlainUuid() {}

    static void write(GeneratorAdapter code) {
        Type uuid = Type.getType(UUID.class);
        Type random = Type.getType(ThreadLocalRandom.class);
        code.newInstance(uuid);
        code.dup();
        for (int half = 0; half < 2; half++) {
            code.invokeStatic(random, new Method("current", random, new Type[0]));
            code.invokeVirtual(random, Method.getMethod("long nextLong()"));
        }
        code.invokeConstructor(uuid, Method.getMethod("void <init>(long, long)"));
        code.returnValue();
        code.endMethod();
    }
}
