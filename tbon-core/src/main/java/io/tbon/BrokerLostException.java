package io.tbon;

/** A broker that the operation needed was lost. A handler there may have run, but not twice. */
public final class BrokerLostException extends TbonException {
    private final BrokerSet brokers;

    /** Names the cause and the brokers. */
    public BrokerLostException(String message, BrokerSet brokers) {
        super(message);
        this.brokers = brokers;
    }

    /** The brokers that were lost. */
    public BrokerSet brokers() {
        return brokers;
    }
}
