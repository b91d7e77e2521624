package dev.waypost.engine.deadletter;

import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Detours;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.route.Route;
import dev.waypost.engine.route.Router;
import dev.waypost.engine.route.Routing;
import dev.waypost.engine.session.Audiences;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.tally.Count;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.store.index.Entry;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends rejected, expired, overflowed and exhausted messages to their queue's dead-letter exchange or dead queue. */
public final class DeadLetters {

    private final Topology topology;
    private final Queues queues;
    private final Router router;
    private final Enqueuer enqueuer;
    private final Shelf shelf;
    private final OrderKeys keys;
    private final Schedule schedule;
    private final Chronicle chronicle;
    private final Audiences audiences;
    private final Alarms alarms;
    private final DeadQueues deadQueues;
    private final Delays delays;
    private final Detours detours;
    private final LoopGuard loopGuard;

    public DeadLetters(
            Routing routing,
            Shelf shelf,
            OrderKeys keys,
            Schedule schedule,
            Chronicle chronicle,
            Audiences audiences,
            DeadQueues deadQueues) {
        this.topology = routing.topology();
        this.queues = routing.queues();
        this.router = routing.router();
        this.enqueuer = routing.enqueuer();
        this.delays = routing.delays();
        this.detours = routing.detours();
        this.alarms = routing.alarms();
        this.shelf = shelf;
        this.keys = keys;
        this.schedule = schedule;
        this.chronicle = chronicle;
        this.audiences = audiences;
        this.deadQueues = deadQueues;
        this.loopGuard = new LoopGuard(alarms);
    }

    /** Dead-letters the queue's oldest waiting message. False if there is none, or it is being read from disk. */
    public boolean sendOne(Queue queue) {
        if (queue.dying().isEmpty()) {
            return false;
        }
        Map.Entry<Place, Reason> oldest = queue.dying().entrySet().iterator().next();
        Place place = oldest.getKey();
        Reason reason = oldest.getValue();
        Message message = shelf.takeIntact(
                queue, place, () -> queue.dying().keySet().stream().map(Place::entry));
        if (message == null) {
            return false;
        }
        boolean onlyWaited = reason.cause() == Cause.EXPIRED && place.failures() == 0 && !isConsumedFrom(queue);
        Letter letter = Letter.of(queue, message, place.entry().address(), reason, onlyWaited, schedule.nowMillis());
        Posted posted = send(letter);
        if (posted != null && letter.hasFailed()) {
            keys.deadLettered(queue, place, posted.targets(), posted.entry());
        }
        queues.move(queue, place, Standing.GONE, Cause.DEAD_LETTERED);
        return true;
    }

    /** For a publish that a full queue has rejected under {@code reject-publish-dlx}. */
    public void sendRefused(Queue from, Message message, Entry stored) {
        send(Letter.of(from, message, stored.address(), new Reason(Cause.OVERFLOWED), false, schedule.nowMillis()));
    }

    private boolean isConsumedFrom(Queue queue) {
        return audiences.consumerCount(queue) > 0 || queue.tally().of(Count.ACKED) > 0;
    }

    /** Null if the dead letter has entered no queue: it is delayed or dropped. */
    private @Nullable Posted send(Letter letter) {
        Queue from = letter.from();
        String exchangeName = from.settings().deadLetterExchange();
        if (exchangeName == null) {
            return letter.cause() == Cause.EXHAUSTED ? setAside(letter) : null;
        }
        VirtualHost host = topology.host(from.host());
        Exchange exchange = host.findExchange(exchangeName);
        Message message = letter.sentTo(exchangeName);
        Route reached;
        try {
            reached = exchange == null ? Route.NONE : router.route(host, exchange, message);
        } catch (Refusal refusal) {
            raiseAlarm(from, "was set aside: " + refusal.getMessage());
            return setAside(letter);
        }
        Route route = new Route(
                reached.queues().stream()
                        .filter(target -> !letter.deaths().wouldCycle(target))
                        .toList(),
                reached.detours());
        if (route.isEmpty()) {
            return keepIfPromised(host, letter, message, reached.isEmpty());
        }
        Notes.Lineage lineage = loopGuard.admit(letter, reached.allQueues(), route.allQueues());
        if (lineage == null) {
            return setAside(letter);
        }
        if (!lineage.equals(message.notes().lineage())) {
            message = message.with(message.properties(), message.notes().withLineage(lineage));
        }
        detours.start(host, route, message, letter.address());
        return route.queues().isEmpty() ? null : post(message, route.queues());
    }

    /**
     * Drops, delays or keeps a dead letter with no route, as {@code x-dead-letter-strategy} says.
     *
     * @param mayGetRoute false if the dead letter has a route, but only round a cycle
     */
    private @Nullable Posted keepIfPromised(VirtualHost host, Letter letter, Message message, boolean mayGetRoute) {
        Queue from = letter.from();
        if (!from.settings().deadLettersAtLeastOnce()) {
            return letter.cause() == Cause.EXHAUSTED ? setAside(letter) : null;
        }
        // A dead letter can hold its order key only while it is in a queue, so it must not be delayed.
        if (!mayGetRoute || (letter.hasFailed() && from.settings().deadBlocksKey())) {
            raiseAlarm(from, "had no route, and was set aside");
            return setAside(letter);
        }
        raiseAlarm(from, "waits until the exchange '%s' has a route for it".formatted(message.exchange()));
        delays.holdCopy(message, letter.address(), new Notes.Hold(host.id(), List.of()), Delays.FIRST_POSTPONEMENT);
        return null;
    }

    /** A message that a dead queue's own limit removes is dropped: a further dead queue would have the same limit. */
    private @Nullable Posted setAside(Letter letter) {
        return letter.from().isBrokersOwn() && !letter.hasFailed()
                ? null
                : post(letter.message(), List.of(deadQueues.of(letter.from())));
    }

    /** A dead letter enters even a full queue that rejects publishes, since there is no publisher to nack. */
    private Posted post(Message message, List<Queue> targets) {
        Entry stored = shelf.put(message);
        long hostId = topology.host(targets.get(0).host()).id();
        chronicle.note(new Note.Copied(hostId, stored.extent(), message.notes().origin(), true, Party.NOBODY));
        Function<Queue, Entry> entries = DeadLetterMarks.entriesOf(message, stored);
        for (Queue target : targets) {
            enqueuer.enter(
                    target,
                    new Arrival(entries.apply(target), message.properties().priority(), QueueSettings.NONE, null));
        }
        return new Posted(stored, targets);
    }

    private void raiseAlarm(Queue from, String fate) {
        alarms.raise(
                AlarmKind.UNROUTABLE_DEAD_LETTER,
                from.host(),
                from.name(),
                "A dead letter of %s %s. Check the bindings of the queue's dead-letter exchange."
                        .formatted(from.resource(), fate));
    }

    private record Posted(Entry entry, List<Queue> targets) {}
}
