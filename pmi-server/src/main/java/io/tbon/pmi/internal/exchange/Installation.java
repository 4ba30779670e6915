package io.tbon.pmi.internal.exchange;

import io.tbon.Broker;
import io.tbon.ClosedException;
import io.tbon.Overlay;
import io.tbon.Service;
import java.util.IdentityHashMap;
import java.util.function.Function;

/** Gives each overlay of a builder its own service: a builder may be started many times, or simulate many processes. */
public final class Installation implements Function<Broker, Service> {
    private final IdentityHashMap<Overlay, ExchangeService> services = new IdentityHashMap<>();

    @Override
    public synchronized Service apply(Broker broker) {
        ExchangeService service = services.get(broker.overlay());
        if (service == null) {
            service = new ExchangeService(this, broker.overlay());
            services.put(broker.overlay(), service);
        }
        return service;
    }

    public synchronized ExchangeService serviceOf(Overlay overlay) {
        ExchangeService service = services.get(overlay);
        if (service == null) {
            throw new ClosedException("the tree has closed, or was not built with this exchange");
        }
        return service;
    }

    synchronized void forget(Overlay overlay) {
        services.remove(overlay);
    }
}
