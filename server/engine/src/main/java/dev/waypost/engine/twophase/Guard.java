package dev.waypost.engine.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.Permissions;
import dev.waypost.engine.access.Right;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Transaction;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.VirtualHost;
import java.util.List;

/**
 * Refuses invalid or forbidden prepares and decisions. A user who may publish to all of a transaction's exchanges
 * may decide it or add to it. Every refusal is made here, before any change, so that an AMQP transaction commits
 * whole or not at all.
 */
public final class Guard {
    private final Preparations preparations;
    private final Decisions decisions;
    private final Queues queues;
    private final Permissions permissions;
    private final CommitCost cost;

    public Guard(
            Preparations preparations, Decisions decisions, Queues queues, Permissions permissions, CommitCost cost) {
        this.preparations = preparations;
        this.decisions = decisions;
        this.queues = queues;
        this.permissions = permissions;
        this.cost = cost;
    }

    /** The memory is that of this message, plus the prepared messages before it in its AMQP transaction. */
    void checkPrepare(Channel channel, TransactionId id, String checkQueue, Message message, long weightBytes) {
        Permission permission = channel.permission();
        // The broker will publish there on this user's behalf.
        if (!permission.allows(Right.WRITE, "")) {
            permission.requireOnQueue(Right.WRITE, checkQueue);
        }
        if (queues.find(permission.host(), checkQueue) == null) {
            throw invalidCheck("no " + Resource.queue(checkQueue, permission.host()));
        }
        Preparation open = preparations.find(id);
        Decisions.Decision decision = open == null ? decisions.find(id) : null;
        if (open != null) {
            requireWrite(permission, open);
            checkSameQueue(id, open.asking().queue(), checkQueue);
            cost.checkAdding(open, requireNonNull(message.notes().hold()));
        } else if (decision != null) {
            checkDecider(decision, permission, id, message.exchange());
        } else {
            decisions.checkRoom(id.hostId(), 1);
        }
        channel.host().memory().require(weightBytes, () -> "hold another message with '" + Prepare.ID + "'");
    }

    /** The count is this decision, plus the decisions before it in its AMQP transaction. */
    void checkDecision(Permission permission, VirtualHost host, TransactionId id, Outcome outcome, long count) {
        Preparation open = preparations.find(id);
        if (open != null) {
            requireWrite(permission, open);
            return;
        }
        permission.requireWriteOnAny(host.exchangeNames(), Exchange.CONTROL);
        Decisions.Decision earlier = decisions.find(id);
        if (earlier == null) {
            decisions.checkRoom(id.hostId(), count);
        } else {
            checkSameOutcome(id, earlier.outcome(), outcome);
        }
    }

    /** Refuses a commit that is too much work for one round. A single message is always allowed, like any publish. */
    void checkCost(TransactionId id, Outcome outcome) {
        List<PreparedMessage> messages = messagesOf(id);
        if (outcome == Outcome.COMMITTED && messages.size() > 1) {
            cost.of(id.hostId(), messages);
        }
    }

    /** Counts a decision toward the AMQP transaction that is about to commit it. */
    void countDecision(Transaction transaction, TransactionId id, Outcome outcome) {
        List<PreparedMessage> messages = messagesOf(id);
        transaction.countOperations(outcome == Outcome.COMMITTED ? cost.of(id.hostId(), messages) : messages.size());
    }

    /** Counts a message toward its AMQP transaction if its id is committed already, or by that same transaction. */
    void countIfCommitted(Transaction transaction, TransactionId id, PreparedMessage message) {
        Decisions.Decision earlier = decisions.find(id);
        if (transaction.commits(id.text()) || (earlier != null && earlier.outcome() == Outcome.COMMITTED)) {
            int counted = Preparation.operationsOf(
                    requireNonNull(message.head().notes().hold()));
            transaction.countOperations(cost.of(id.hostId(), List.of(message)) - counted);
        }
    }

    private List<PreparedMessage> messagesOf(TransactionId id) {
        Preparation open = preparations.find(id);
        return open == null ? List.of() : open.messages();
    }

    static void checkSameOutcome(TransactionId id, Outcome earlier, Outcome asked) {
        if (earlier != asked) {
            throw Refusal.preconditionFailed(
                    "%s '%s' cannot be %s: it was %s".formatted(Prepare.ID, id.text(), asked, earlier));
        }
    }

    static void checkSameQueue(TransactionId id, String earlier, String asked) {
        if (!earlier.equals(asked)) {
            throw invalidCheck("'%s' is checked through queue '%s'".formatted(id.text(), earlier));
        }
    }

    /** A decision that came before this message could not be checked against the message's exchange then. */
    private void checkDecider(Decisions.Decision decision, Permission publisher, TransactionId id, String exchange) {
        if (!decision.isBy(publisher.user())
                && permissions.all().stream()
                        .filter(other -> other.host().equals(publisher.host()) && decision.isBy(other.user()))
                        .noneMatch(decider -> decider.allows(Right.WRITE, exchange))) {
            throw ReplyCode.ACCESS_REFUSED.because("%s '%s' was decided by a user who may not write to %s"
                    .formatted(Prepare.ID, id.text(), Resource.exchange(exchange, publisher.host())));
        }
    }

    private static void requireWrite(Permission permission, Preparation open) {
        open.exchanges().forEach(exchange -> permission.requireOnExchange(Right.WRITE, exchange));
    }

    private static Refusal invalidCheck(String problem) {
        return Refusal.preconditionFailed("invalid header '%s': %s".formatted(Prepare.CHECK, problem));
    }
}
