package io.tbon;

/** The instance has stopped, but some brokers did not answer by the shutdown timeout. */
public final class ShutdownException extends TbonException {
    private final BrokerSet brokers;

    /** Names the cause and the brokers. */
    public ShutdownException(String message, BrokerSet brokers) {
        super(message);
        this.brokers = brokers;
    }

    /** The brokers that did not answer. */
    public BrokerSet brokers() {
        return brokers;
    }
}
