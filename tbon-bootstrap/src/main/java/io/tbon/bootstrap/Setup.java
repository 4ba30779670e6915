package io.tbon.bootstrap;

import io.tbon.OverlayBuilder;
import java.util.List;

/**
 * Puts an embedder's own services into every process of an instance. Code cannot travel to another JVM, so each process
 * makes its own object of the class, which must be public, have a public constructor without parameters, and be on the
 * class path, or in a package that its module exports. Where the instance launches no process, an object or a lambda
 * will do. Its services find their instance with {@link Instance#of}, and its jobs with {@link io.tbon.job.Jobs#of}.
 *
 * <p>It is called once a process, on the thread that starts that process's brokers, and is handed no buffer.
 */
public interface Setup {
    /**
     * Adds services, reducers or a link model. The shape, placement and addresses are the instance's to set. An
     * exception fails the start, with its message.
     *
     * @param arguments what was given to {@link InstanceBuilder#setup}, the same in every process
     */
    void configure(OverlayBuilder overlay, List<String> arguments);
}
