package io.tbon.internal.node;

import io.tbon.Payload;
import io.tbon.internal.control.Control;
import io.tbon.internal.control.Control.Bye;
import io.tbon.internal.control.Control.ByeAck;
import io.tbon.internal.control.Control.CreditGrant;
import io.tbon.internal.control.Control.FramesDropped;
import io.tbon.internal.control.Control.JournalAck;
import io.tbon.internal.control.Control.OldRetained;
import io.tbon.internal.control.Control.StopRequest;
import io.tbon.internal.control.Control.Welcome;
import io.tbon.internal.control.ControlCodec;
import io.tbon.internal.control.ControlDatagramCodec;
import io.tbon.internal.journal.Journal;
import io.tbon.internal.journal.Recollection;
import io.tbon.internal.lifecycle.CloseHandshake;
import io.tbon.internal.lifecycle.Joiner;
import io.tbon.internal.lifecycle.Termination;
import io.tbon.internal.lifecycle.Welcomes;
import io.tbon.internal.membership.FailureDetector;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.ViewChanges;
import io.tbon.internal.messaging.EdgeCredit;
import io.tbon.internal.messaging.Router;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Receiver;

/** Hands what comes from the wire to the part that it is for, if the state of this process lets it count. */
record ProcessDispatcher(
        Members members,
        ProcessState state,
        Router router,
        EdgeCredit credit,
        Journal journal,
        Recollection recollection,
        CloseHandshake handshake,
        FailureDetector detector,
        ViewChanges changes,
        Joiner joiner,
        Termination termination,
        Welcomes welcomes,
        DatagramDispatcher datagrams)
        implements Receiver {
    @Override
    public void onFrame(Frame frame) {
        if (frame.kind().isBetweenBrokers()) {
            router.receive(frame);
        } else if (frame.kind() != Kind.RECORD) {
            onLink(frame.from(), ControlCodec.decode(frame.body()));
        } else if (state.isMember()) {
            journal.onFrame(frame);
        }
    }

    @Override
    public void onDatagram(int sender, String address, Payload encoded) {
        if (!state.hasStopped()) {
            datagrams.accept(sender, address, ControlDatagramCodec.decode(encoded));
        }
    }

    @Override
    public void onUnreachable(int process) {
        if (state.hasStopped()) {
            handshake.onGone(process);
        } else if (state.isMember()) {
            detector.onUnreachable(process);
        } else {
            joiner.onUnreachable();
        }
    }

    @Override
    public void onLinkFault(int process, Throwable cause, boolean mayPass) {
        if (process == members.process()) {
            termination.onFault(cause);
        } else if (!state.hasStopped()) {
            detector.onLinkFault(process, cause, mayPass);
        }
    }

    @Override
    public void onForeignVersion(int process, int theirs, int ours) {
        joiner.onForeignVersion(process, theirs, ours);
    }

    private void onLink(int sender, Control message) {
        if (message instanceof ByeAck ack) {
            handshake.onAck(sender, ack);
        } else if (state.hasStopped()) {
            return;
        } else if (message instanceof CreditGrant grant) {
            credit.onGrant(grant);
        } else if (message instanceof JournalAck ack) {
            journal.onAck(sender, ack.place());
        } else if (message instanceof Welcome welcome) {
            welcomes.onWelcome(welcome);
        } else if (message instanceof Bye bye) {
            termination.onBye(sender, bye);
        } else if (message instanceof StopRequest request) {
            termination.onStopRequest(request.outcome());
        } else if (message instanceof OldRetained old) {
            recollection.onOffer(old);
        } else if (message instanceof FramesDropped dropped) {
            if (members.process() == 0) {
                changes.endEpoch(dropped.epoch());
            } else {
                credit.tellRoot(dropped);
            }
        }
    }
}
