package dev.waypost.engine.publish;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.LastDeath;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations.PendingRoute;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.deadletter.DeadLetterClassifier;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.twophase.PreparedMessage;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.IncomingMessage;
import dev.waypost.engine.routing.Route;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.store.index.IndexEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Routes a delayed message that is due, or a prepared message that is committed. Its publisher got the
 * confirm long ago, so the message cannot be refused: it is delayed again if waiting can help, and
 * otherwise goes to {@link SystemQueues#UNROUTABLE}.
 */
public record DueMessageRouter(EngineContext context, DelayedMessages delays, Deduplicator deduplicator) {
    /** The delay of a prepared message starts when it is committed. */
    public void routeCommitted(PreparedMessage committed) {
        if (committed.delay().isPendingAt(context.clock.nowMillis())) {
            delays.delay(committed.head(), committed.entry(), committed.delay())
                    .start()
                    .run();
        } else {
            route(committed.head(), committed.entry());
        }
    }

    /** A committed message may come without its body. */
    public void route(Message message, IndexEntry stored) {
        PendingRoute pendingRoute = requireNonNull(message.annotations().pendingRoute());
        VirtualHost host = context.topology.findHost(pendingRoute.hostId());
        if (host == null) {
            return;
        }
        Exchange exchange =
                host.findExchange(pendingRoute.exchange().isEmpty() ? message.exchange() : pendingRoute.exchange());
        Route route;
        try {
            route = exchange == null ? Route.NONE : context.router.route(host, exchange, message);
        } catch (Refusal refusal) {
            raiseAlarm(host, "was put into '%s': %s".formatted(SystemQueues.UNROUTABLE, refusal.getMessage()));
            moveToUnroutable(host, exchange, message, stored);
            return;
        }
        Queue diedIn = atLeastOnceSource(host, message);
        List<String> replyAddresses = exchange == null || message.annotations().deadLettered()
                ? List.of()
                : DirectReplies.addressesOf(exchange, message);
        if (!route.isEmpty() || !replyAddresses.isEmpty()) {
            if (diedIn != null) {
                context.alarms.clear(AlarmKind.UNROUTABLE_DEAD_LETTER, host.name(), diedIn.name());
            }
            enqueue(host, route, replyAddresses, message, stored);
        } else if (diedIn != null) {
            context.alarms.raise(
                    AlarmKind.UNROUTABLE_DEAD_LETTER,
                    host.name(),
                    diedIn.name(),
                    "A dead letter of %s still waits for a route. Bind a queue to the exchange '%s'."
                            .formatted(diedIn.resource(), message.exchange()));
            delays.postpone(message, stored);
        } else {
            moveToUnroutable(host, exchange, message, stored);
        }
    }

    private void enqueue(
            VirtualHost host, Route route, List<String> replyAddresses, Message message, IndexEntry stored) {
        if (!route.delayedHops().isEmpty() && message.stored().length < stored.sizeBytes()) {
            // A delayed hop stores a copy and so needs the body. Going through a timer reads it.
            delays.delay(message, stored, Delay.NONE).start().run();
            return;
        }
        IdHash id = message.annotations().deadLettered() ? null : Deduplicator.idOf(message, route.queues());
        try {
            deduplicator.checkRoom(id, route.queues());
        } catch (Refusal refusal) {
            raiseAlarm(host, "waits, since the broker " + refusal.getMessage());
            delays.postpone(message, stored);
            return;
        }
        context.replies.deliver(host, replyAddresses, message);
        delays.delayAtHops(host, route, message, stored.address());
        IncomingMessage incoming =
                new IncomingMessage(stored, message.properties().priority(), PublishValidator.ttlMillis(message), id);
        context.enqueuer.enqueueAll(route.queues(), incoming, DeadLetterClassifier.of(message));
    }

    /** The queue that a dead letter came from, if that still dead-letters at least once through the same exchange. */
    private @Nullable Queue atLeastOnceSource(VirtualHost host, Message message) {
        LastDeath death = LastDeath.of(message);
        Queue queue = death == null ? null : context.queues.find(host.name(), death.queue());
        return queue != null
                        && queue.settings().deadLettersAtLeastOnce()
                        && message.exchange().equals(queue.settings().deadLetterExchange())
                ? queue
                : null;
    }

    private void moveToUnroutable(VirtualHost host, @Nullable Exchange exchange, Message message, IndexEntry stored) {
        PublishHistory.unrouted(context.history, exchange == null ? host.exchange("") : exchange, stored, false);
        enqueueUnroutable(context, host, message, stored);
    }

    public static void enqueueUnroutable(EngineContext context, VirtualHost host, Message message, IndexEntry stored) {
        if (!context.shards.decidesMetadata()) {
            context.outbox.unroutable(host.id(), stored);
            return;
        }
        Queue unroutable = context.queues.findOrDeclareSystemQueue(host.name(), SystemQueues.UNROUTABLE, true);
        IncomingMessage incoming = new IncomingMessage(stored, 0, QueueSettings.NONE, null);
        context.enqueuer.enqueueAll(List.of(unroutable), incoming, DeadLetterClassifier.of(message));
    }

    private void raiseAlarm(VirtualHost host, String outcome) {
        context.alarms.raise(
                AlarmKind.UNROUTABLE_DUE_MESSAGE,
                host.name(),
                null,
                "A delayed or committed message in vhost '%s' %s.".formatted(host.name(), outcome));
    }
}
