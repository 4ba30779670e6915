package io.tbon.internal.aeron;

import static java.lang.invoke.MethodType.methodType;

import io.aeron.driver.DriverConductorProxy;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.NetworkPublication;
import io.aeron.driver.PublicationImage;
import io.aeron.driver.Receiver;
import io.aeron.driver.buffer.LogFactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/**
 * Every member of Aeron's that TBON uses and that is not public. Most are the steps of the driver's cycle for one stream.
 * Nothing may touch this class before {@link AeronRange#check} has passed.
 */
final class DriverInternals {
    private static final MethodType TIMED = methodType(int.class, long.class);
    private static final MethodType UNTIMED = methodType(int.class);

    private static final MethodHandle SEND = find(NetworkPublication.class, "send", TIMED);
    private static final MethodHandle SENT = find(NetworkPublication.class, "consumerPosition", methodType(long.class));
    private static final MethodHandle MAKE_ROOM =
            find(NetworkPublication.class, "updatePublisherPositionAndLimit", UNTIMED);
    private static final MethodHandle TRACK = find(PublicationImage.class, "trackRebuild", TIMED);
    private static final MethodHandle SEND_STATUS = find(PublicationImage.class, "sendPendingStatusMessage", TIMED);
    private static final MethodHandle SEND_NAK = find(PublicationImage.class, "processPendingLoss", UNTIMED);

    private DriverInternals() {}

    /** Aeron publishes the interface, but not the way to give it one. */
    static void setLogFactory(MediaDriver.Context context, LogFactory logs) {
        try {
            field(context, "logFactory").set(context, logs);
        } catch (ReflectiveOperationException e) {
            throw lacks("logFactory", e);
        }
    }

    /** What an endpoint must be given with a status message. */
    static DriverConductorProxy conductorProxy(MediaDriver.Context launched) {
        return (DriverConductorProxy) get(launched, "driverConductorProxy");
    }

    /** The driver's end of an incoming stream, or null if it has been dropped already. */
    static @Nullable PublicationImage image(MediaDriver.Context launched, long correlationId) {
        Receiver receiver = (Receiver) get(get(launched, "receiverProxy"), "receiver");
        for (PublicationImage image : (PublicationImage[]) get(receiver, "publicationImages")) {
            if (image.correlationId() == correlationId) {
                return image;
            }
        }
        return null;
    }

    /** Gives the endpoint all that was offered and that the receiver's window allows, and returns the position after it. */
    static long send(NetworkPublication publication, long nowNs) {
        try {
            int bytes;
            do {
                bytes = (int) SEND.invokeExact(publication, nowNs);
            } while (bytes > 0);
            return (long) SENT.invokeExact(publication);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Lets the client offer more in place of what was sent, and returns 0 if it may not. */
    static int makeRoom(NetworkPublication publication) {
        try {
            return (int) MAKE_ROOM.invokeExact(publication);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Tells the sender how much was read, if the stream's window wants that, and returns whether it did. */
    static boolean report(PublicationImage image, long nowNs) {
        try {
            return (int) TRACK.invokeExact(image, nowNs) > 0 && (int) SEND_STATUS.invokeExact(image, nowNs) > 0;
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Asks for the gap that the last {@link #report} found, if that is due, and returns whether it did. */
    static boolean askForGap(PublicationImage image) {
        try {
            return (int) SEND_NAK.invokeExact(image) > 0;
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private static MethodHandle find(Class<?> owner, String name, MethodType type) {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findVirtual(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw lacks(name, e);
        }
    }

    private static Object get(Object owner, String name) {
        try {
            return field(owner, name).get(owner);
        } catch (ReflectiveOperationException e) {
            throw lacks(name, e);
        }
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static IllegalStateException lacks(String name, ReflectiveOperationException cause) {
        return new IllegalStateException("this Aeron has no " + name, cause);
    }

    private static AssertionError unchecked(Throwable thrown) {
        LangUtil.rethrowUnchecked(thrown);
        return new AssertionError(thrown);
    }
}
