package dev.waypost.engine.publish;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.deadletter.DeadLetterMarks;
import dev.waypost.engine.deadletter.Death;
import dev.waypost.engine.dedup.Deduplication;
import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.queue.OwnQueues;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Detours;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.route.Route;
import dev.waypost.engine.route.Router;
import dev.waypost.engine.route.Routing;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.store.index.Entry;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Routes a delayed message that is due, or a prepared message that is committed. Its publisher got the
 * confirm long ago, so the message cannot be refused: it is delayed again if waiting can help, and
 * otherwise goes to {@link #UNROUTABLE}.
 */
public final class DueMessages {
    public static final String UNROUTABLE = OwnQueues.UNROUTABLE;

    private final Topology topology;
    private final Queues queues;
    private final Router router;
    private final Enqueuer enqueuer;
    private final Delays delays;
    private final Detours detours;
    private final Alarms alarms;
    private final Deduplication deduplication;
    private final DirectReplies replies;
    private final Records records;

    public DueMessages(Routing routing, Deduplication deduplication, DirectReplies replies, Records records) {
        this.topology = routing.topology();
        this.queues = routing.queues();
        this.router = routing.router();
        this.enqueuer = routing.enqueuer();
        this.delays = routing.delays();
        this.detours = routing.detours();
        this.alarms = routing.alarms();
        this.deduplication = deduplication;
        this.replies = replies;
        this.records = records;
    }

    /** A committed message may come without its body. */
    public void route(Message message, Entry stored) {
        Notes.Hold hold = requireNonNull(message.notes().hold());
        VirtualHost host = topology.findHost(hold.hostId());
        if (host == null) {
            return;
        }
        Exchange exchange = host.findExchange(hold.exchange().isEmpty() ? message.exchange() : hold.exchange());
        Route route;
        try {
            route = exchange == null ? Route.NONE : router.route(host, exchange, message);
        } catch (Refusal refusal) {
            raiseAlarm(host, "was put into '%s': %s".formatted(UNROUTABLE, refusal.getMessage()));
            setAside(host, exchange, message, stored);
            return;
        }
        Queue diedIn = queueThatKeeps(host, message);
        List<String> replyAddresses = exchange == null || message.notes().deadLettered()
                ? List.of()
                : DirectReplies.addressesOf(exchange, message);
        if (!route.isEmpty() || !replyAddresses.isEmpty()) {
            if (diedIn != null) {
                alarms.clear(AlarmKind.UNROUTABLE_DEAD_LETTER, host.name(), diedIn.name());
            }
            pass(host, route, replyAddresses, message, stored);
        } else if (diedIn != null) {
            alarms.raise(
                    AlarmKind.UNROUTABLE_DEAD_LETTER,
                    host.name(),
                    diedIn.name(),
                    "A dead letter of %s still waits for a route. Bind a queue to the exchange '%s'."
                            .formatted(diedIn.resource(), message.exchange()));
            delays.postpone(message, stored);
        } else {
            setAside(host, exchange, message, stored);
        }
    }

    private void pass(VirtualHost host, Route route, List<String> replyAddresses, Message message, Entry stored) {
        if (!route.detours().isEmpty() && message.stored().length < stored.sizeBytes()) {
            // A delayed hop stores a copy and so needs the body. Going through a timer reads it.
            delays.hold(message, stored, Delay.NONE).start().run();
            return;
        }
        Fingerprint id = message.notes().deadLettered() ? null : Deduplication.idOf(message, route.queues());
        try {
            deduplication.checkRoom(id, route.queues());
        } catch (Refusal refusal) {
            raiseAlarm(host, "waits, since the broker " + refusal.getMessage());
            delays.postpone(message, stored);
            return;
        }
        replyAddresses.forEach(address -> replies.deliver(host, address, message));
        detours.start(host, route, message, stored.address());
        Function<Queue, Entry> entries = DeadLetterMarks.entriesOf(message, stored);
        int priority = message.properties().priority();
        long ttlMillis = Admission.ttlMillis(message);
        route.queues()
                .forEach(queue -> enqueuer.enter(queue, new Arrival(entries.apply(queue), priority, ttlMillis, id)));
    }

    /** The queue that a dead letter came from, if that still dead-letters at least once through the same exchange. */
    private @Nullable Queue queueThatKeeps(VirtualHost host, Message message) {
        Death death = Death.of(message);
        Queue queue = death == null ? null : queues.find(host.name(), death.queue());
        return queue != null
                        && queue.settings().deadLettersAtLeastOnce()
                        && message.exchange().equals(queue.settings().deadLetterExchange())
                ? queue
                : null;
    }

    private void setAside(VirtualHost host, @Nullable Exchange exchange, Message message, Entry stored) {
        records.unrouted(exchange == null ? host.exchange("") : exchange, stored, false);
        Queue unroutable = queues.findOrDeclare(host.name(), UNROUTABLE, true);
        Entry entry = DeadLetterMarks.entriesOf(message, stored).apply(unroutable);
        enqueuer.enter(unroutable, new Arrival(entry, 0, QueueSettings.NONE, null));
    }

    private void raiseAlarm(VirtualHost host, String fate) {
        alarms.raise(
                AlarmKind.UNROUTABLE_DUE_MESSAGE,
                host.name(),
                null,
                "A delayed or committed message in vhost '%s' %s.".formatted(host.name(), fate));
    }
}
