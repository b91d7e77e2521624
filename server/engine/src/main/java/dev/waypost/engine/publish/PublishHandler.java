package dev.waypost.engine.publish;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.message.MessageAnnotations.PendingRoute;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.HeldMessage;
import dev.waypost.engine.feature.deadletter.DeadLetterRouter;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.feature.twophase.PrepareHeaders;
import dev.waypost.engine.feature.twophase.TwoPhaseCoordinator;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.IncomingMessage;
import dev.waypost.engine.session.Channel;

/** The second half of a publish outside a transaction: stores the routed message, enqueues it, and confirms it. */
public record PublishHandler(
        EngineContext context,
        DeadLetterRouter deadLetters,
        Deduplicator deduplicator,
        DelayedMessages delays,
        TwoPhaseCoordinator twoPhase) {
    public Event selectConfirms(Channel channel) {
        if (channel.transaction() != null) {
            throw Refusal.preconditionFailed("cannot switch from tx to confirm mode");
        }
        channel.startConfirming();
        return Event.DONE;
    }

    /** Of the shards that get one message, only the first counts it as published. */
    void publish(Channel channel, RoutedPublish routed, boolean isFirst) {
        if (routed.isHeldAt(context.clock.nowMillis())) {
            storeHeld(channel, routed).start().run();
            channel.confirm(true);
            return;
        }
        for (int i = 0; i < routed.delayedHops().size(); i++) {
            storeHeld(channel, routed.delayedHops().get(i)).start().run();
        }
        boolean accepted = !routed.isStored() || enqueue(channel, routed, isFirst);
        if (routed.queues().isEmpty() && routed.replyAddresses().isEmpty()) {
            // Clients count on RabbitMQ's order: earlier confirms, the return, and a confirm for this message alone.
            channel.queueConfirms();
            sendRepliesAndReturn(channel, routed);
            channel.confirm(true);
            channel.queueConfirms();
            return;
        }
        sendRepliesAndReturn(channel, routed);
        channel.confirm(accepted);
    }

    /** Stores a message that is prepared or delayed. It counts as published once its wait starts. */
    HeldMessage storeHeld(Channel channel, RoutedPublish routed) {
        PrepareHeaders prepare = routed.prepare();
        PendingRoute pendingRoute = routed.pendingRouteIn(channel.host());
        if (routed.delay().isPendingAt(context.clock.nowMillis())) {
            delays.checkRoom(pendingRoute.hostId(), routed.message().exchange());
        }
        HeldMessage held = prepare == null
                ? delays.store(routed.message(), pendingRoute, routed.delay())
                : twoPhase.store(channel, prepare, routed.message(), pendingRoute, routed.delay());
        // A transaction keeps the action until it commits, so the action must not refer to the message's body.
        Exchange exchange = routed.exchange();
        return new HeldMessage(held.entry(), () -> {
            PublishHistory.published(context.history, channel, exchange, held.entry());
            held.start().run();
        });
    }

    void sendRepliesAndReturn(Channel channel, RoutedPublish routed) {
        context.replies.deliver(channel.host(), routed.replyAddresses(), routed.message());
        if (routed.returned()) {
            channel.send(new Event.Returned(routed.message()));
        }
    }

    /** Returns false if a full queue rejects the message; the other queues still take it. A duplicate needs no room. */
    private boolean enqueue(Channel channel, RoutedPublish routed, boolean isFirst) {
        IncomingMessage incoming = routed.toIncoming(context.messageStore.append(routed.message()));
        long origin = routed.message().annotations().origin();
        if (Shards.isShared(origin)) {
            context.history.note(new HistoryNote.Shared(origin, incoming.entry().extent()));
        }
        PublishHistory.published(context.history, channel, isFirst ? routed.exchange() : null, incoming.entry());
        if (routed.queues().isEmpty()) {
            PublishHistory.unrouted(context.history, routed.exchange(), incoming.entry(), routed.returned());
        }
        boolean accepted = true;
        boolean allDuplicates = !routed.queues().isEmpty();
        for (Queue queue : routed.queues()) {
            if (!QueueLengthLimit.rejects(queue, 1, routed.message().bodyBytes())
                    || deduplicator.isDuplicate(queue, routed.id())) {
                allDuplicates &= context.enqueuer.enqueue(queue, incoming) == null;
                continue;
            }
            accepted = false;
            context.enqueuer.recordNotEnqueued(queue, incoming.entry(), Counter.OVERFLOWED);
            if (queue.settings().overflow() == QueueSettings.Overflow.REJECT_PUBLISH_AND_DEAD_LETTER) {
                deadLetters.sendRefused(queue, routed.message(), incoming.entry());
            }
        }
        if (allDuplicates && accepted && channel.connection().peer().wantsDuplicateNotice()) {
            channel.queueConfirms();
            channel.send(new Event.Duplicate());
        }
        return accepted;
    }
}
