package io.tbon.internal.node;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.Timings;
import io.tbon.internal.collective.Groups;
import io.tbon.internal.collective.Queries;
import io.tbon.internal.collective.Reducers;
import io.tbon.internal.collective.Rounds;
import io.tbon.internal.control.Identity;
import io.tbon.internal.journal.Events;
import io.tbon.internal.journal.Journal;
import io.tbon.internal.journal.Recollection;
import io.tbon.internal.journal.RetainedEvents;
import io.tbon.internal.journal.Suspensions;
import io.tbon.internal.lifecycle.Admission;
import io.tbon.internal.lifecycle.CloseHandshake;
import io.tbon.internal.lifecycle.Joiner;
import io.tbon.internal.lifecycle.LifeCycle;
import io.tbon.internal.lifecycle.Milestones;
import io.tbon.internal.lifecycle.Reception;
import io.tbon.internal.lifecycle.RollCall;
import io.tbon.internal.lifecycle.ServiceFactory;
import io.tbon.internal.lifecycle.Services;
import io.tbon.internal.lifecycle.Shutdown;
import io.tbon.internal.lifecycle.Startup;
import io.tbon.internal.lifecycle.Termination;
import io.tbon.internal.lifecycle.Welcomes;
import io.tbon.internal.loop.ChangeLog;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.loop.UserCode;
import io.tbon.internal.membership.Epochs;
import io.tbon.internal.membership.FailureDetector;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.Neighbourhood;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.Roster;
import io.tbon.internal.membership.Rules;
import io.tbon.internal.membership.Verdicts;
import io.tbon.internal.membership.ViewChanges;
import io.tbon.internal.messaging.Calls;
import io.tbon.internal.messaging.EdgeCredit;
import io.tbon.internal.messaging.Handlers;
import io.tbon.internal.messaging.Pacer;
import io.tbon.internal.messaging.Router;
import io.tbon.internal.observe.Observer;
import io.tbon.internal.wire.Wire;
import java.util.ArrayList;
import java.util.List;

/** Makes the parts of one process, and gives each the others that it uses. It does nothing else. */
final class Node {
    final Timings timings = new Timings();
    final Roster roster;
    final Observer observer;
    final UserCode userCode;
    final Timers timers;
    final ProcessState state;
    final Members members;
    final Milestones milestones;
    final Suspensions suspensions;
    final BrokerParts brokers;
    final LifeParts life;
    final List<Draining> tables;

    private final Settings settings;
    private final Rules rules;
    private final Loop loop;
    private final Wire wire;
    private final Neighbourhood peers;
    private final Epochs epochs;
    private final Journal journal;
    private final RetainedEvents retained;
    private final Recollection recollection;
    private final Events events;

    Node(Settings settings, Identity self, Loop loop, Wire wire, Overlay overlay) {
        this.settings = settings;
        this.loop = loop;
        this.wire = wire;
        rules = settings.rules();
        observer = new Observer(overlay, settings.logger());
        userCode = new UserCode(observer);
        timers = new Timers(loop);
        milestones = new Milestones(loop);
        ChangeLog log = new ChangeLog(settings.logger(), self.process());
        state = new ProcessState(log, rules.isPlanned());
        roster = new Roster(self);
        members = new Members(self.process(), settings.firstView(self), rules.elastic(), state, roster, log, userCode);
        peers = new Neighbourhood(members, wire, timers, self.life());
        epochs = new Epochs(members, roster, peers, log);
        journal = new Journal(members, state, loop, peers);
        retained = new RetainedEvents(loop, userCode, self.process() == 0 ? settings.store() : null);
        recollection = new Recollection(members, peers, loop, journal, retained);
        events = new Events(members, journal, retained, recollection);
        suspensions = new Suspensions(journal, state);
        BrokerParts b = new BrokerParts(overlay);
        brokers = b;
        life = new LifeParts();
        tables = List.of(b.calls, b.handlers, b.queries, b.groups, b.rounds, b.router, b.credit, journal, events, wire);
        connect();
    }

    /** Tells each part where what it receives goes. The parts that hear of a new epoch do so in the order given here. */
    private void connect() {
        BrokerParts b = brokers;

        epochs.deliverTo(List.of(
                b.credit,
                b.router,
                journal,
                b.calls,
                b.handlers,
                b.queries,
                b.groups,
                b.rounds,
                recollection,
                life.detector,
                life.rollCall,
                life.startup,
                life.shutdown,
                observer));
        b.router.deliverTo(
                new BrokerDispatcher(b.calls, b.handlers, b.queries, b.groups, b.rounds, life.startup, life.shutdown));
        journal.deliverTo(
                new JournalDispatcher(
                        members,
                        state,
                        epochs,
                        events,
                        recollection,
                        suspensions,
                        life.startup,
                        life.shutdown,
                        life.termination),
                life.welcomes);
        DatagramDispatcher datagrams = new DatagramDispatcher(
                members,
                state,
                roster,
                peers,
                journal,
                life.reception,
                life.joiner,
                life.detector,
                life.verdicts,
                life.lifeCycle,
                life.changes,
                life.rollCall,
                life.startup,
                life.termination);
        wire.deliverTo(
                new ProcessDispatcher(
                        members,
                        state,
                        b.router,
                        b.credit,
                        journal,
                        recollection,
                        life.handshake,
                        life.detector,
                        life.changes,
                        life.joiner,
                        life.termination,
                        life.welcomes,
                        datagrams),
                b.router);
    }

    /** The observer comes first, so that it stops last and has the others' last words. */
    private List<ServiceFactory> allServices() {
        List<ServiceFactory> all = new ArrayList<>();
        all.add(new ServiceFactory(Observer.NAME, members.local(), true, first -> observer));
        all.addAll(settings.services());
        return all;
    }

    /** The brokers, and what carries their messages. */
    final class BrokerParts {
        final List<Broker> all = new ArrayList<>(members.local().size());
        final Services services = new Services(allServices(), members.local(), all, loop, userCode);
        final EdgeCredit credit;
        final Calls calls;

        private final Router router;
        private final Handlers handlers;
        private final Queries queries;
        private final Groups groups;
        private final Rounds rounds;

        BrokerParts(Overlay overlay) {
            credit = new EdgeCredit(members, peers, wire);
            Pacer pacer =
                    settings.linkModel() == null ? null : new Pacer(settings.linkModel(), members.local(), timers);
            router = new Router(members, state, loop, wire, credit, services, pacer);
            calls = new Calls(members, state, loop, timers, router);
            handlers = new Handlers(members, loop, timers, router, services, events, userCode, rules.lostAfterNs());
            Reducers reducers = new Reducers(settings.reducers());
            queries = new Queries(members, timers, router, calls, handlers, reducers);
            groups = new Groups(members, state, loop, router, reducers);
            rounds = new Rounds(members, router, reducers, groups);
            LocalBroker.Parts shared = new LocalBroker.Parts(
                    overlay,
                    members,
                    loop,
                    timers,
                    calls,
                    reducers,
                    groups,
                    retained,
                    userCode,
                    observer,
                    settings.linkModel());
            for (int i = 0, first = members.local().first(); i < members.local().size(); i++) {
                all.add(new LocalBroker(shared, first + i));
            }
        }

        void failAll() {
            calls.failAll();
            groups.failAll();
            rounds.clear();
            handlers.cancelAll();
            suspensions.settle();
            life.admission.dismiss(state.ending());
        }
    }

    /** What starts, watches and ends the process. */
    final class LifeParts {
        final RollCall rollCall = new RollCall(members, state, journal);
        final CloseHandshake handshake = new CloseHandshake(peers, timers, brokers.services, timings);
        final Termination termination =
                new Termination(rules, members, state, peers, timers, journal, handshake, timings, brokers::failAll);
        final Joiner joiner = new Joiner(rules, members, state, roster, peers, timers, termination);

        final ViewChanges changes = new ViewChanges(rules, members, state, roster, timers, journal, termination);
        final Verdicts verdicts = new Verdicts(rules, members, roster, peers, timers, changes);
        final Admission admission =
                new Admission(rules, members, state, roster, peers, timers, changes, recollection, rollCall);
        final Reception reception = new Reception(members, peers, timers, joiner, admission);
        final Startup startup = new Startup(
                members,
                state,
                brokers.router,
                peers,
                timers,
                brokers.services,
                rollCall,
                termination,
                timings,
                milestones);
        final Shutdown shutdown = new Shutdown(
                members, state, brokers.router, timers, brokers.services, termination, rules.shutdownTimeoutNs());
        final LifeCycle lifeCycle = new LifeCycle(
                rules, members, state, peers, brokers.router, timers, retained, joiner, startup, shutdown, termination);
        final Welcomes welcomes = new Welcomes(members, state, roster, peers, epochs, journal, recollection, lifeCycle);
        final FailureDetector detector = new FailureDetector(
                rules, members, state, peers, wire, timers, verdicts, lifeCycle, journal::placeEverywhere);
    }
}
