package dev.waypost.engine.feature.deadletter;

import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.api.message.MessageAnnotations.PendingRoute;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.MessageCopy;
import dev.waypost.engine.routing.Route;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends rejected, expired, overflowed and exhausted messages to their queue's dead-letter exchange or dead queue. */
public final class DeadLetterRouter {
    private static final Enqueued NO_DEAD_QUEUE_YET =
            new Enqueued(new IndexEntry(new Extent(0, 0), 0, false, 0), List.of());

    private final EngineContext context;
    private final KeyOrdering keys;
    private final DeadQueues deadQueues;
    private final DelayedMessages delays;
    private final DeadLetterLoopGuard loopGuard;

    public DeadLetterRouter(EngineContext context, DelayedMessages delays, KeyOrdering keys) {
        this.context = context;
        this.delays = delays;
        this.keys = keys;
        this.deadQueues = new DeadQueues(context);
        this.loopGuard = new DeadLetterLoopGuard(context.alarms);
    }

    /** Dead-letters the queue's oldest waiting message. False if there is none, or it has to wait, as for the disk. */
    @SuppressWarnings("ReferenceEquality")
    public boolean sendOne(Queue queue) {
        if (queue.deadLettering().isEmpty()) {
            return false;
        }
        Map.Entry<QueuedMessage, MoveReason> oldest =
                queue.deadLettering().entrySet().iterator().next();
        QueuedMessage queued = oldest.getKey();
        MoveReason reason = oldest.getValue();
        Message message = context.messageStore.readIntact(
                queue, queued, () -> queue.deadLettering().keySet().stream().map(QueuedMessage::entry));
        if (message == null) {
            return false;
        }
        boolean expiredWithoutConsumers =
                reason.cause() == MoveCause.EXPIRED && queued.failures() == 0 && !isConsumedFrom(queue);
        OutgoingDeadLetter letter = OutgoingDeadLetter.of(
                queue, message, queued.entry().address(), reason, expiredWithoutConsumers, context.clock.nowMillis());
        Enqueued enqueued =
                send(letter.isConsumerFailure() ? letter.claiming(keys.claimWhenDead(queue, queued)) : letter);
        if (enqueued == NO_DEAD_QUEUE_YET) {
            return false;
        }
        if (enqueued != null && letter.isConsumerFailure()) {
            keys.deadLettered(queue, queued, enqueued.targets(), enqueued.entry());
        }
        context.queues.move(queue, queued, DeliveryState.REMOVED, MoveCause.DEAD_LETTERED);
        return true;
    }

    /** For a publish that a full queue has rejected under {@code reject-publish-dlx}. */
    public void sendRefused(Queue from, Message message, IndexEntry stored) {
        MoveReason reason = new MoveReason(MoveCause.OVERFLOWED);
        send(OutgoingDeadLetter.of(from, message, stored.address(), reason, false, context.clock.nowMillis()));
    }

    private boolean isConsumedFrom(Queue queue) {
        return context.consumers.consumerCount(queue) > 0 || queue.counters().of(Counter.ACKED) > 0;
    }

    /** Null if the dead letter has entered no queue: it is delayed or dropped. */
    private @Nullable Enqueued send(OutgoingDeadLetter letter) {
        Queue from = letter.from();
        String exchangeName = from.settings().deadLetterExchange();
        if (exchangeName == null) {
            return letter.cause() == MoveCause.EXHAUSTED ? sendToDeadQueue(letter) : null;
        }
        VirtualHost host = context.topology.host(from.host());
        Exchange exchange = host.findExchange(exchangeName);
        Message message = letter.addressedTo(exchangeName);
        Route reached;
        try {
            reached = exchange == null ? Route.NONE : context.router.route(host, exchange, message);
        } catch (Refusal refusal) {
            raiseAlarm(from, "was set aside: " + refusal.getMessage());
            return sendToDeadQueue(letter);
        }
        Route route = new Route(
                reached.queues().stream()
                        .filter(target -> !letter.deaths().wouldCycle(target))
                        .toList(),
                reached.delayedHops());
        if (route.isEmpty()) {
            return handleUnroutable(host, letter, message, reached.isEmpty());
        }
        MessageAnnotations.Lineage lineage = loopGuard.admit(letter, reached.allQueues(), route.allQueues());
        if (lineage == null) {
            return sendToDeadQueue(letter);
        }
        if (!lineage.equals(message.annotations().lineage())) {
            message = message.with(message.properties(), message.annotations().withLineage(lineage));
        }
        delays.delayAtHops(host, route, message, letter.address());
        return route.queues().isEmpty() ? null : enqueue(letter, message, route.queues());
    }

    /**
     * Drops, delays or keeps a dead letter with no route, as {@code x-dead-letter-strategy} says.
     *
     * @param mayGetRoute false if the dead letter has a route, but only round a cycle
     */
    private @Nullable Enqueued handleUnroutable(
            VirtualHost host, OutgoingDeadLetter letter, Message message, boolean mayGetRoute) {
        Queue from = letter.from();
        if (!from.settings().deadLettersAtLeastOnce()) {
            return letter.cause() == MoveCause.EXHAUSTED ? sendToDeadQueue(letter) : null;
        }
        // A dead letter can hold its order key only while it is in a queue, so it must not be delayed.
        if (!mayGetRoute || (letter.isConsumerFailure() && from.settings().deadBlocksKey())) {
            raiseAlarm(from, "had no route, and was set aside");
            return sendToDeadQueue(letter);
        }
        raiseAlarm(from, "waits until the exchange '%s' has a route for it".formatted(message.exchange()));
        delays.delayCopy(
                message, letter.address(), new PendingRoute(host.id(), List.of()), DelayedMessages.FIRST_POSTPONEMENT);
        return null;
    }

    /** A message that a dead queue's own limit removes is dropped: a further dead queue would have the same limit. */
    private @Nullable Enqueued sendToDeadQueue(OutgoingDeadLetter letter) {
        if (letter.from().isSystemQueue() && !letter.isConsumerFailure()) {
            return null;
        }
        Queue dead = deadQueues.of(letter.from());
        return dead == null ? NO_DEAD_QUEUE_YET : enqueue(letter, letter.message(), List.of(dead));
    }

    /** A dead letter enters even a full queue that rejects publishes, since there is no publisher to nack. */
    private Enqueued enqueue(OutgoingDeadLetter letter, Message message, List<Queue> targets) {
        MessageCopy copy = MessageCopy.deadLetter(message, DeadLetterClassifier.of(message));
        return new Enqueued(
                context.enqueuer.enqueueCopy(copy, targets, letter.claim()).entry(), targets);
    }

    private void raiseAlarm(Queue from, String whatHappened) {
        context.alarms.raise(
                AlarmKind.UNROUTABLE_DEAD_LETTER,
                from.host(),
                from.name(),
                "A dead letter of %s %s. Check the bindings of the queue's dead-letter exchange."
                        .formatted(from.resource(), whatHappened));
    }

    private record Enqueued(IndexEntry entry, List<Queue> targets) {}
}
