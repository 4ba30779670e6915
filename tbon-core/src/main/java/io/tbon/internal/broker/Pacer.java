package io.tbon.internal.broker;

import io.tbon.LinkModel;
import java.util.Arrays;

/** Charges a {@link LinkModel}'s costs to the brokers of this process, on whichever clock it runs. */
final class Pacer {
    private final LinkModel model;
    private final int firstBroker;
    private final long[] senderFreeNs;
    private final long[] lastDeliveryNs;

    Pacer(LinkModel model, int firstBroker, int brokers, long nowNs) {
        this.model = model;
        this.firstBroker = firstBroker;
        senderFreeNs = new long[brokers];
        Arrays.fill(senderFreeNs, nowNs - Settings.NEVER_NS);
        lastDeliveryNs = senderFreeNs.clone();
    }

    long arrivalNs(Frame frame, long nowNs) {
        int sender = frame.from() - firstBroker;
        long gapNs = model.gapNs(frame.body().length());
        long beginNs = Math.max(nowNs, senderFreeNs[sender]);
        senderFreeNs[sender] =
                beginNs + Math.max(gapNs, model.sendOverheadNs(frame.body().length()));
        return beginNs + model.latencyNs() + gapNs;
    }

    long deliveryNs(Frame frame, long nowNs) {
        int receiver = frame.to() - firstBroker;
        int length = frame.body().length();
        long busyNs = Math.max(model.gapNs(length), model.receiveOverheadNs(length));
        lastDeliveryNs[receiver] = Math.max(nowNs, lastDeliveryNs[receiver] + busyNs);
        return lastDeliveryNs[receiver];
    }
}
