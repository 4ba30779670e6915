package io.tbon.bootstrap.internal.control;

import io.tbon.Payload;
import io.tbon.codegen.Message;
import java.time.Duration;

/**
 * What a client asks the socket's broker to send.
 *
 * @param target a broker, or {@link Gateway#OWN_BROKER}
 * @param stream whether it takes many replies
 */
@Message
record ClientRequest(int target, String topic, boolean stream, Duration deadline, Payload payload) {}
