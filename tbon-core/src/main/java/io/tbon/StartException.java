package io.tbon;

/** The instance did not become ready. */
public final class StartException extends TbonException {
    private final BrokerSet brokers;

    /** Names the cause and the brokers. */
    public StartException(String message, BrokerSet brokers) {
        super(message);
        this.brokers = brokers;
    }

    /** The brokers that failed or did not join, where that is known. */
    public BrokerSet brokers() {
        return brokers;
    }
}
