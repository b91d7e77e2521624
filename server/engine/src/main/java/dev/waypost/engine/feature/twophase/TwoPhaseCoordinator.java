package dev.waypost.engine.feature.twophase;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.admin.TransactionOutcome;
import dev.waypost.engine.api.admin.TwoPhaseAdmin;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations.PendingRoute;
import dev.waypost.engine.api.view.CheckSchedule;
import dev.waypost.engine.api.view.PreparedTransactionView;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.HeldMessage;
import dev.waypost.engine.metadata.PermissionRegistry;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Transaction;
import dev.waypost.engine.storage.ExpiringIdSet;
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
public final class TwoPhaseCoordinator implements TwoPhaseAdmin {
    private final EngineContext context;
    private final PreparedTransactionRegistry preparedTransactions;
    private final RecentDecisions decisions;
    private final TwoPhaseValidator validator;
    private final TransactionChecker checker;
    private final Consumer<PreparedMessage> whenCommitted;

    public TwoPhaseCoordinator(
            EngineContext context,
            PreparedTransactionRegistry preparedTransactions,
            ExpiringIdSet decided,
            PermissionRegistry permissions,
            Consumer<PreparedMessage> whenCommitted) {
        this.context = context;
        this.preparedTransactions = preparedTransactions;
        this.checker = new TransactionChecker(context, preparedTransactions);
        this.decisions = new RecentDecisions(context, decided);
        this.validator = new TwoPhaseValidator(context, preparedTransactions, decisions, permissions);
        this.whenCommitted = whenCommitted;
        context.topology.onHostDeletion(name -> dropTransactionsOfDeletedHosts());
    }

    /** Stores a client's message, or refuses it. It is prepared when {@link HeldMessage#start} is called. */
    public HeldMessage store(
            Channel channel, PrepareHeaders prepare, Message published, PendingRoute pendingRoute, Delay delay) {
        TransactionId id = new TransactionId(pendingRoute.hostId(), prepare.id());
        Message message =
                published.with(published.properties(), published.annotations().prepared(pendingRoute, prepare.id()));
        Transaction transaction = channel.transaction();
        long memoryBytes = PreparedMessage.memoryBytesOf(message);
        long totalMemoryBytes = transaction == null ? memoryBytes : transaction.addPreparedBytes(memoryBytes);
        validator.checkPrepare(channel, id, prepare.checkQueue(), message, totalMemoryBytes);
        PreparedMessage prepared = PreparedMessage.of(message, context.messageStore.append(message), delay);
        if (transaction != null) {
            TwoPhaseValidator.checkSameQueue(
                    id, transaction.firstCheckQueue(id.text(), prepare.checkQueue()), prepare.checkQueue());
            transaction.preconditions().add(() -> {
                validator.checkPrepare(channel, id, prepare.checkQueue(), prepared.head(), totalMemoryBytes);
                validator.countIfCommitted(transaction, id, prepared);
            });
        }
        return new HeldMessage(prepared.entry(), () -> start(id, prepare, prepared));
    }

    /** Refuses a client's decision, or returns the action that carries it out. */
    public Runnable decision(Channel channel, String text, TransactionOutcome outcome) {
        TransactionId id = new TransactionId(channel.host().id(), text);
        Permission permission = channel.permission();
        validator.checkMayDecide(permission, channel.host(), id);
        validator.checkDecision(id, outcome, 1);
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            validator.checkCost(id, outcome);
        } else {
            boolean commits = transaction.firstDecision(text, outcome == TransactionOutcome.COMMITTED);
            TwoPhaseValidator.checkSameOutcome(
                    id, commits ? TransactionOutcome.COMMITTED : TransactionOutcome.ROLLED_BACK, outcome);
            transaction.preconditions().add(() -> {
                // A commit is one turn, so it does not search the exchanges again for each of its unknown ids.
                if (preparedTransactions.find(id) != null || !permission.equals(channel.permission())) {
                    validator.checkMayDecide(channel.permission(), channel.host(), id);
                }
                validator.checkDecision(id, outcome, transaction.addNewIds(1));
                validator.countDecision(transaction, id, outcome);
            });
        }
        return () -> applyDecision(id, outcome, channel.login().user(), channel.actorRef());
    }

    @Override
    public int decide(Permission permission, String text, TransactionOutcome outcome, ActorRef by) {
        VirtualHost host = context.topology.requireHost(permission.host());
        TransactionId id = new TransactionId(host.id(), text);
        validator.checkMayDecide(permission, host, id);
        validator.checkDecision(id, outcome, 1);
        validator.checkCost(id, outcome);
        return applyDecision(id, outcome, permission.user(), by);
    }

    @Override
    public Stream<PreparedTransactionView> decidableBy(Permission permission) {
        long hostId = context.topology.requireHost(permission.host()).id();
        Map<String, Boolean> writable = new HashMap<>();
        return preparedTransactions.in(hostId).stream()
                .filter(open -> open.exchanges().stream()
                        .allMatch(exchange ->
                                writable.computeIfAbsent(exchange, name -> permission.allows(AccessRight.WRITE, name))))
                .map(open -> open.toView(permission.host()));
    }

    /** A further message shows that the publisher is alive, so the checks start over. */
    private void start(TransactionId id, PrepareHeaders prepare, PreparedMessage message) {
        context.history.noteDurably(new HistoryNote.Prepared(message.entry().address()));
        RecentDecisions.Decision earlier = preparedTransactions.find(id) == null ? decisions.find(id) : null;
        if (earlier != null) {
            end(message, earlier.outcome(), Actor.BROKER);
            return;
        }
        CheckSchedule checkSchedule = new CheckSchedule(
                prepare.checkQueue(), prepare.timeoutMillis(), 0, context.clock.after(prepare.timeoutMillis()));
        checker.scheduleCheck(
                preparedTransactions.add(id, checkSchedule, message.preparedAt(context.clock.nowMillis())));
    }

    private int applyDecision(TransactionId id, TransactionOutcome outcome, String user, ActorRef actorRef) {
        if (decisions.find(id) == null) {
            decisions.remember(id, outcome, user);
        }
        PreparedTransaction open = preparedTransactions.find(id);
        if (open == null) {
            return 0;
        }
        Extent by = context.history.writeActor(actorRef);
        close(open, by);
        open.messages().forEach(message -> end(message, outcome, by));
        return open.messages().size();
    }

    private void end(PreparedMessage message, TransactionOutcome outcome, Extent by) {
        context.history.note(
                new HistoryNote.Decided(message.entry().address(), outcome == TransactionOutcome.COMMITTED, by));
        if (outcome == TransactionOutcome.COMMITTED) {
            whenCommitted.accept(message);
        }
    }

    private void close(PreparedTransaction open, Extent by) {
        checker.cancel(open, by);
        preparedTransactions.close(open.id());
    }

    private void dropTransactionsOfDeletedHosts() {
        preparedTransactions.hostIds().stream()
                .filter(hostId -> context.topology.findHost(hostId) == null)
                .forEach(hostId ->
                        List.copyOf(preparedTransactions.in(hostId)).forEach(open -> close(open, Actor.BROKER)));
    }
}
