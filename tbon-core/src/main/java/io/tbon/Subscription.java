package io.tbon;

/** A listener or a timer that is in place until it is closed. Any thread may close it, and it holds no buffer. */
public interface Subscription extends AutoCloseable {
    /** Ends it. When this is called from off the loop thread, one call that is under way may still finish. */
    @Override
    void close();
}
