package dev.waypost.engine.twophase;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.Right;
import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Transaction;
import dev.waypost.engine.shelf.Held;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.store.segment.Extent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Stores prepared messages, and routes or drops them when their transaction is decided. Other clients go on
 * preparing and deciding while an AMQP transaction is open, so {@code tx.commit} repeats each validation.
 */
public final class TwoPhase {
    private final Preparations preparations;
    private final Decisions decisions;
    private final Guard guard;
    private final Checks checks;
    private final Topology topology;
    private final Shelf shelf;
    private final Chronicle chronicle;
    private final Schedule schedule;
    private final Consumer<PreparedMessage> whenCommitted;

    public TwoPhase(
            Parts parts,
            Topology topology,
            Shelf shelf,
            Chronicle chronicle,
            Schedule schedule,
            Consumer<PreparedMessage> whenCommitted) {
        this.preparations = parts.preparations();
        this.decisions = parts.decisions();
        this.guard = parts.guard();
        this.checks = parts.checks();
        this.topology = topology;
        this.shelf = shelf;
        this.chronicle = chronicle;
        this.schedule = schedule;
        this.whenCommitted = whenCommitted;
        topology.onHostDeletion(name -> dropThoseWithoutHost());
    }

    /** Stores a client's message, or refuses it. It is prepared when {@link Held#start} is called. */
    public Held store(Channel channel, Prepare prepare, Message published, Notes.Hold hold, Delay delay) {
        TransactionId id = new TransactionId(hold.hostId(), prepare.id());
        Message message =
                published.with(published.properties(), published.notes().prepared(hold, prepare.id()));
        Transaction transaction = channel.transaction();
        long weight = PreparedMessage.weightOf(message);
        long weightSoFar = transaction == null ? weight : transaction.growPrepared(weight);
        guard.checkPrepare(channel, id, prepare.checkQueue(), message, weightSoFar);
        PreparedMessage prepared = PreparedMessage.of(message, shelf.put(message), delay);
        if (transaction != null) {
            Guard.checkSameQueue(
                    id, transaction.firstCheckQueue(id.text(), prepare.checkQueue()), prepare.checkQueue());
            transaction.conditions().add(() -> {
                guard.checkPrepare(channel, id, prepare.checkQueue(), prepared.head(), weightSoFar);
                guard.countIfCommitted(transaction, id, prepared);
            });
        }
        return new Held(prepared.entry(), () -> start(id, prepare, prepared));
    }

    /** Refuses a client's decision, or returns the action that carries it out. */
    public Runnable decision(Channel channel, String text, Outcome outcome) {
        TransactionId id = new TransactionId(channel.host().id(), text);
        guard.checkDecision(channel.permission(), channel.host(), id, outcome, 1);
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            guard.checkCost(id, outcome);
        } else {
            boolean commits = transaction.firstDecision(text, outcome == Outcome.COMMITTED);
            Guard.checkSameOutcome(id, commits ? Outcome.COMMITTED : Outcome.ROLLED_BACK, outcome);
            transaction.conditions().add(() -> {
                guard.checkDecision(channel.permission(), channel.host(), id, outcome, transaction.growRemembered(1));
                guard.countDecision(transaction, id, outcome);
            });
        }
        return () -> carryOut(id, outcome, channel.login().user(), channel.signature());
    }

    /** Applies an operator's decision. Returns how many messages were waiting for it. */
    public int decide(Permission permission, String text, Outcome outcome, Signature by) {
        VirtualHost host = topology.requireHost(permission.host());
        TransactionId id = new TransactionId(host.id(), text);
        guard.checkDecision(permission, host, id, outcome, 1);
        guard.checkCost(id, outcome);
        return carryOut(id, outcome, permission.user(), by);
    }

    /** The open transactions that a user may decide, the oldest first. */
    public Stream<PreparationView> decidableBy(Permission permission) {
        long hostId = topology.requireHost(permission.host()).id();
        Map<String, Boolean> writable = new HashMap<>();
        return preparations.in(hostId).stream()
                .filter(open -> open.exchanges().stream()
                        .allMatch(exchange ->
                                writable.computeIfAbsent(exchange, name -> permission.allows(Right.WRITE, name))))
                .map(open -> PreparationView.of(permission.host(), open));
    }

    /** A further message shows that the publisher is alive, so the checks start over. */
    private void start(TransactionId id, Prepare prepare, PreparedMessage message) {
        chronicle.noteDurably(new Note.Prepared(message.entry().address()));
        Decisions.Decision earlier = preparations.find(id) == null ? decisions.find(id) : null;
        if (earlier != null) {
            end(message, earlier.outcome(), Party.NOBODY);
            return;
        }
        Preparation.Asking asking = new Preparation.Asking(
                prepare.checkQueue(), prepare.timeoutMillis(), 0, schedule.after(prepare.timeoutMillis()));
        checks.watch(preparations.add(id, asking, message.preparedAt(schedule.nowMillis())));
    }

    private int carryOut(TransactionId id, Outcome outcome, String user, Signature signature) {
        if (decisions.find(id) == null) {
            decisions.remember(id, outcome, user);
        }
        Preparation open = preparations.find(id);
        if (open == null) {
            return 0;
        }
        Extent by = chronicle.sign(signature);
        close(open, by);
        open.messages().forEach(message -> end(message, outcome, by));
        return open.messages().size();
    }

    private void end(PreparedMessage message, Outcome outcome, Extent by) {
        chronicle.note(new Note.Decided(message.entry().address(), outcome == Outcome.COMMITTED, by));
        if (outcome == Outcome.COMMITTED) {
            whenCommitted.accept(message);
        }
    }

    private void close(Preparation open, Extent by) {
        checks.forget(open, by);
        preparations.close(open.id());
    }

    private void dropThoseWithoutHost() {
        preparations.hostIds().stream()
                .filter(hostId -> topology.findHost(hostId) == null)
                .forEach(hostId -> List.copyOf(preparations.in(hostId)).forEach(open -> close(open, Party.NOBODY)));
    }

    public record Parts(Preparations preparations, Decisions decisions, Guard guard, Checks checks) {}
}
