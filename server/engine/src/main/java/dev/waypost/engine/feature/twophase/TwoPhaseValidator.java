package dev.waypost.engine.feature.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.admin.TransactionOutcome;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.metadata.PermissionRegistry;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Transaction;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Refuses invalid or forbidden prepares and decisions. A user who may publish to all of a transaction's exchanges
 * may decide it or add to it. Every refusal is made here, before any change, so that an AMQP transaction commits
 * whole or not at all.
 */
final class TwoPhaseValidator {
    private final PreparedTransactionRegistry preparedTransactions;
    private final RecentDecisions decisions;
    private final QueueRegistry queues;
    private final PermissionRegistry permissions;
    private final CommitCostEstimator cost;
    private final LongSupplier nanoClock;

    TwoPhaseValidator(
            EngineContext context,
            PreparedTransactionRegistry preparedTransactions,
            RecentDecisions decisions,
            PermissionRegistry permissions) {
        this.preparedTransactions = preparedTransactions;
        this.decisions = decisions;
        this.queues = context.queues;
        this.permissions = permissions;
        this.cost = new CommitCostEstimator(context);
        this.nanoClock = context.time.nanoClock();
    }

    /** The memory is that of this message, plus the prepared messages before it in its AMQP transaction. */
    void checkPrepare(Channel channel, TransactionId id, String checkQueue, Message message, long totalMemoryBytes) {
        Permission permission = channel.permission();
        // The broker will publish there on this user's behalf.
        if (!permission.allows(AccessRight.WRITE, "")) {
            permission.requireOnQueue(AccessRight.WRITE, checkQueue);
        }
        if (queues.find(permission.host(), checkQueue) == null) {
            throw invalidCheck("no " + ResourceName.queue(checkQueue, permission.host()));
        }
        PreparedTransaction open = preparedTransactions.find(id);
        RecentDecisions.Decision decision = open == null ? decisions.find(id) : null;
        if (open != null) {
            requireWrite(permission, open);
            checkSameQueue(id, open.checkSchedule().queue(), checkQueue);
            cost.checkAdding(open, requireNonNull(message.annotations().pendingRoute()));
        } else if (decision != null) {
            checkDecider(decision, permission, id, message.exchange());
        } else {
            decisions.checkRoom(id.hostId(), 1);
        }
        channel.host()
                .memory()
                .require(totalMemoryBytes, () -> "hold another message with '" + PrepareHeaders.ID + "'");
    }

    void checkMayDecide(Permission permission, VirtualHost host, TransactionId id) {
        PreparedTransaction open = preparedTransactions.find(id);
        if (open != null) {
            requireWrite(permission, open);
        } else {
            permission.requireWriteOnAny(host.exchangeNames(), ExchangeDeclaration.CONTROL, nanoClock);
        }
    }

    /** The count is this decision, plus the decisions before it in its AMQP transaction. */
    void checkDecision(TransactionId id, TransactionOutcome outcome, long count) {
        if (preparedTransactions.find(id) != null) {
            return;
        }
        RecentDecisions.Decision earlier = decisions.find(id);
        if (earlier == null) {
            decisions.checkRoom(id.hostId(), count);
        } else {
            checkSameOutcome(id, earlier.outcome(), outcome);
        }
    }

    /** Refuses a commit that is too much work for one round. A single message is always allowed, like any publish. */
    void checkCost(TransactionId id, TransactionOutcome outcome) {
        List<PreparedMessage> messages = messagesOf(id);
        if (outcome == TransactionOutcome.COMMITTED && messages.size() > 1) {
            cost.of(id.hostId(), messages);
        }
    }

    /** Counts a decision toward the AMQP transaction that is about to commit it. */
    void countDecision(Transaction transaction, TransactionId id, TransactionOutcome outcome) {
        List<PreparedMessage> messages = messagesOf(id);
        transaction.countOperations(
                outcome == TransactionOutcome.COMMITTED ? cost.of(id.hostId(), messages) : messages.size());
    }

    /** Counts a message toward its AMQP transaction if its id is committed already, or by that same transaction. */
    void countIfCommitted(Transaction transaction, TransactionId id, PreparedMessage message) {
        RecentDecisions.Decision earlier = decisions.find(id);
        if (transaction.commits(id.text()) || (earlier != null && earlier.outcome() == TransactionOutcome.COMMITTED)) {
            int counted = PreparedTransaction.operationsOf(
                    requireNonNull(message.head().annotations().pendingRoute()));
            transaction.countOperations(cost.of(id.hostId(), List.of(message)) - counted);
        }
    }

    private List<PreparedMessage> messagesOf(TransactionId id) {
        PreparedTransaction open = preparedTransactions.find(id);
        return open == null ? List.of() : open.messages();
    }

    static void checkSameOutcome(TransactionId id, TransactionOutcome earlier, TransactionOutcome asked) {
        if (earlier != asked) {
            throw Refusal.preconditionFailed(
                    "%s '%s' cannot be %s: it was %s".formatted(PrepareHeaders.ID, id.text(), asked, earlier));
        }
    }

    static void checkSameQueue(TransactionId id, String earlier, String asked) {
        if (!earlier.equals(asked)) {
            throw invalidCheck("'%s' is checked through queue '%s'".formatted(id.text(), earlier));
        }
    }

    /** A decision that came before this message could not be checked against the message's exchange then. */
    private void checkDecider(
            RecentDecisions.Decision decision, Permission publisher, TransactionId id, String exchange) {
        if (!decision.isBy(publisher.user())
                && permissions.all().stream()
                        .filter(other -> other.host().equals(publisher.host()) && decision.isBy(other.user()))
                        .noneMatch(decider -> decider.allows(AccessRight.WRITE, exchange))) {
            throw ReplyCode.ACCESS_REFUSED.because("%s '%s' was decided by a user who may not write to %s"
                    .formatted(PrepareHeaders.ID, id.text(), ResourceName.exchange(exchange, publisher.host())));
        }
    }

    private static void requireWrite(Permission permission, PreparedTransaction open) {
        open.exchanges().forEach(exchange -> permission.requireOnExchange(AccessRight.WRITE, exchange));
    }

    private static Refusal invalidCheck(String problem) {
        return Refusal.preconditionFailed("invalid header '%s': %s".formatted(PrepareHeaders.CHECK, problem));
    }
}
