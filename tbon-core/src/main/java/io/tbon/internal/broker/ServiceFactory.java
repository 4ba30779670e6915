package io.tbon.internal.broker;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Service;
import java.util.function.Function;

/** How to make a named service, and for which brokers. */
public record ServiceFactory(String name, BrokerSet brokers, Function<Broker, ? extends Service> factory) {}
