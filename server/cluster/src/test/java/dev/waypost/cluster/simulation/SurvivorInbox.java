package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.WHAT_IS_EXCLUSIVE_STAYS_WITH_ITS_OWNER;
import static dev.waypost.engine.simulation.Invariant.WHAT_IS_UNUSED_GOES_AND_NOTHING_ELSE;

import dev.waypost.cluster.simulation.MessageLedger.Destination;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.session.DirectReplies;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The ways to reach one client, all without acks: a queue that is exclusive, or auto-delete with an exclusive consumer;
 * its address for direct replies; and the return of its mandatory messages.
 */
final class SurvivorInbox {
    static final int CHANNEL = 1;

    final Destination returns = new Destination("nowhere");

    private final SurvivorClient owner;
    private final Destination queue;
    private final boolean isExclusive;
    private final List<Destination> ready = new ArrayList<>();

    SurvivorInbox(SurvivorClient owner, String name, boolean isExclusive, MessageLedger ledger) {
        this.owner = owner;
        this.queue = new Destination(name);
        this.isExclusive = isExclusive;
        SurvivorChannel channel = new SurvivorChannel(owner, CHANNEL, false, ledger, this::learnAddress);
        channel.call(new Request.DeclareQueue(
                new QueueDeclaration(name, false, isExclusive, !isExclusive, FieldTable.EMPTY)));
        consume(channel, name, !isExclusive, () -> ready.add(queue));
        consume(channel, DirectReplies.QUEUE, false, () -> {});
        MessageLedger.Entry request = ledger.add(queue, channel, 0);
        Message message = request.message(request.body());
        channel.publish(
                request, message.with(message.properties().with(MessageProperty.REPLY_TO, DirectReplies.QUEUE)), false);
    }

    /** What other clients can publish to so far. */
    List<Destination> ready() {
        return ready;
    }

    /** For a cluster at rest. */
    void check(TestClient other) {
        if (ready.isEmpty()) {
            return;
        }
        Event answer = other.call(new Request.Consume(queue.routingKey, "", false, false, FieldTable.EMPTY));
        ReplyCode code =
                answer instanceof Event.Refused refused ? refused.refusal().code() : null;
        if (owner.isConnected()) {
            WHAT_IS_EXCLUSIVE_STAYS_WITH_ITS_OWNER.check(
                    code == (isExclusive ? ReplyCode.RESOURCE_LOCKED : ReplyCode.ACCESS_REFUSED),
                    queue.routingKey,
                    answer);
            ready.forEach(Destination::checkNothingWaits);
            returns.checkNothingWaits();
        } else {
            WHAT_IS_UNUSED_GOES_AND_NOTHING_ELSE.check(code == ReplyCode.NOT_FOUND, queue.routingKey, answer);
        }
        other.call(new Request.OpenChannel());
    }

    private void consume(SurvivorChannel channel, String name, boolean exclusive, Runnable whenStarted) {
        channel.consume(
                new SurvivorConsumer(channel, name, queue, true, 0),
                new Request.Consume(name, name, true, exclusive, FieldTable.EMPTY),
                whenStarted);
    }

    private void learnAddress(SurvivorConsumer consumer, Message message) {
        Optional.ofNullable(message.properties().text(MessageProperty.REPLY_TO))
                .ifPresent(address -> ready.add(new Destination(address)));
    }
}
