package dev.waypost.engine.feature.delay;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.api.message.MessageAnnotations.PendingRoute;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.HeldMessage;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.routing.Route;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.runtime.HistoryRecorder;
import dev.waypost.engine.storage.ExpiringIdSet;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.engine.storage.TimingWheels;
import dev.waypost.engine.storage.UnreadableMessage;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Stores delayed messages, sets their timers, and hands each message to the router when it is due. */
public final class DelayedMessages {
    /** The first wait of a message that cannot be routed yet. Waits grow, so many such messages cost little. */
    public static final Delay FIRST_POSTPONEMENT = new Delay(1000, 0);

    private static final long MAX_POSTPONEMENT_MILLIS = 180_000;
    private static final long NO_QUEUE = -1;

    private final DelayedIdSketch ids;
    private final DelayedMessageCounts counts;
    private final MessageStore messageStore;
    private final HistoryRecorder history;
    private final EngineClock clock;
    private final BiConsumer<Message, IndexEntry> whenDue;
    private final long maxDelayMillis;
    private final TimingWheels timers;
    private final DelayCancellations cancellations;
    private long latestFiredMillis;

    public DelayedMessages(
            EngineContext context,
            DelayedIdSketch ids,
            DelayedMessageCounts counts,
            PagedLists<MessageTimer> buckets,
            ExpiringIdSet cancelled,
            BiConsumer<Message, IndexEntry> whenDue) {
        this.ids = ids;
        this.counts = counts;
        this.maxDelayMillis = context.limits.maxDelayMillis();
        this.messageStore = context.messageStore;
        this.history = context.history;
        this.clock = context.clock;
        this.whenDue = whenDue;
        this.timers = new TimingWheels(buckets, clock, this::fire);
        cancelled.limitTo("max-cancellations", context.limits.maxCancellations());
        this.cancellations = new DelayCancellations(ids, cancelled, timers::firedUpToMillis);
    }

    public HeldMessage store(Message published, PendingRoute pendingRoute, Delay delay) {
        Message message =
                published.with(published.properties(), published.annotations().withPendingRoute(pendingRoute));
        return delay(message, messageStore.append(message), delay);
    }

    /** Delays a message that is already stored with its {@link PendingRoute}. Its body is not needed. */
    public HeldMessage delay(Message message, IndexEntry stored, Delay delay) {
        PendingRoute pendingRoute = pendingRouteOf(message);
        IdHash id = Delay.idOf(message);
        String exchange = message.exchange();
        return new HeldMessage(stored, () -> {
            long dueAtMillis = clock.endOf(delay);
            IndexEntry entry = stored.withTimes(clock.nowMillis(), IndexEntry.NEVER);
            timers.set(
                    pendingRoute.hostId(),
                    new MessageTimer(dueAtMillis, NO_QUEUE, new QueuedMessage(0, ids.nextNumber(), entry)),
                    true);
            history.note(new HistoryNote.Delayed(entry.address(), dueAtMillis, ids.nextNumber()));
            counts.increase(pendingRoute, exchange);
            if (id != null) {
                ids.add(id, dueAtMillis);
            }
        });
    }

    /** Stores and delays a copy of the message at this address. */
    public void delayCopy(Message message, long address, PendingRoute pendingRoute, Delay delay) {
        MessageAnnotations annotations = message.annotations()
                .copiedFrom(address)
                .withLineage(message.annotations().lineage())
                .withPendingRoute(pendingRoute);
        Message copy = message.with(message.properties(), annotations);
        IndexEntry stored = messageStore.appendCopy(pendingRoute.hostId(), copy, annotations.deadLettered(), null);
        delay(copy, stored, delay).start().run();
    }

    /**
     * Delays a copy of a dead letter or a due message at each delayed exchange on its route.
     *
     * @param address where the message is stored; for a dead letter, where the original is
     */
    public void delayAtHops(VirtualHost host, Route route, Message message, long address) {
        for (Route.DelayedHop hop : route.delayedHops()) {
            delayCopy(
                    message.withHeaders(Delay.withoutDelay(message.headers(), true)),
                    address,
                    hop.pendingRouteIn(host),
                    Delay.atDelayedExchange(message.headers(), maxDelayMillis));
        }
    }

    /** Delays a due message again, for one and a half times its last wait. */
    public void postpone(Message message, IndexEntry entry) {
        long waitedMillis = entry.enteredAtMillis() == 0 ? 0 : clock.nowMillis() - entry.enteredAtMillis();
        long millis = Math.min(waitedMillis + waitedMillis / 2, MAX_POSTPONEMENT_MILLIS);
        Delay delay = new Delay(Math.max(millis, FIRST_POSTPONEMENT.afterMillis()), 0);
        // An operator released the message, which disabled every timer for its address. A copy has a new address.
        if (cancellations.isTimerDisabled(entry.address())) {
            delayCopy(message, entry.address(), pendingRouteOf(message), delay);
        } else {
            delay(message, entry, delay).start().run();
        }
    }

    /** Refuses a client's delayed message for which there is no memory. */
    public void checkRoom(long hostId, String exchange) {
        counts.checkRoom(hostId, exchange);
    }

    /** The most ids that one {@link #cancel} has to remember: one for each exchange that has delayed messages. */
    public int idsPerCancellation(long hostId) {
        return Math.max(1, counts.inHost(hostId).size());
    }

    public void checkRoomToCancel(long hostId, long idCount) {
        cancellations.checkRoom(hostId, idCount);
    }

    /** Cancels every message with this id that is delayed on one of these exchanges. */
    public void cancel(long hostId, byte[] messageId, Predicate<String> onExchange, ActorRef by) {
        counts.inHost(hostId).keySet().stream().filter(onExchange).forEach(exchange -> {
            IdHash id = Delay.idOf(hostId, exchange, messageId);
            if (cancellations.cancel(hostId, id)) {
                history.note(new HistoryNote.CancelRequested(id.high(), history.writeActor(by)));
            }
        });
    }

    /** Whether the message's timer will do nothing when it fires. */
    public boolean isCancelledOrReleased(PendingDelay pending) {
        return cancellations.isTimerDisabled(pending.entry().address())
                || isCancelled(pending.message(), pending.number());
    }

    public boolean wasReleased(PendingDelay pending) {
        return cancellations.wasReleased(pending.entry().address());
    }

    /** Cancels one message, or routes it now. Returns false if it is too late for either. */
    public boolean endEarly(PendingDelay pending, boolean cancel, ActorRef by) {
        if (pending.dueAtMillis() <= Math.max(clock.nowMillis(), latestFiredMillis) || isCancelledOrReleased(pending)) {
            return false;
        }
        long hostId = pendingRouteOf(pending.message()).hostId();
        cancellations.checkRoom(hostId, 1);
        cancellations.disableTimer(hostId, pending.entry().address(), pending.dueAtMillis(), cancel);
        end(pending.message(), pending.entry(), cancel, history.writeActor(by));
        return true;
    }

    private boolean fire(long wheelId, MessageTimer timer) {
        MessageStore.Reader reader = new WheelReader(timers, wheelId);
        Message message = messageStore.read(
                reader, timer.entry(), () -> timers.upcoming(wheelId).map(MessageTimer::entry));
        if (message == null) {
            return quarantineIfDamaged(reader, timer);
        }
        latestFiredMillis = Math.max(latestFiredMillis, timer.dueAtMillis());
        if (!cancellations.isTimerDisabled(timer.entry().address())) {
            end(message, timer.entry(), isCancelled(message, timer.queued().offset()), Actor.BROKER);
        }
        return true;
    }

    private boolean quarantineIfDamaged(MessageStore.Reader reader, MessageTimer timer) {
        UnreadableMessage damaged = messageStore.unreadable(reader, timer.entry());
        if (damaged == null || cancellations.isTimerDisabled(timer.entry().address())) {
            return damaged != null;
        }
        Message head = damaged.head();
        PendingRoute pendingRoute = damaged.pendingRoute();
        boolean isCounted = head != null
                && pendingRoute != null
                && counts.inHost(pendingRoute.hostId()).containsKey(head.exchange());
        boolean hasEnded =
                (isCounted && isCancelled(requireNonNull(head), timer.queued().offset()))
                        || messageStore.quarantineDelayed(reader, timer.entry(), damaged);
        if (hasEnded && isCounted) {
            counts.decrease(requireNonNull(pendingRoute), requireNonNull(head).exchange());
        }
        return hasEnded;
    }

    private void end(Message message, IndexEntry entry, boolean cancelled, Extent by) {
        history.note(new HistoryNote.DelayEnded(entry.address(), cancelled, by));
        counts.decrease(pendingRouteOf(message), message.exchange());
        if (!cancelled) {
            whenDue.accept(message, entry);
        }
    }

    private boolean isCancelled(Message message, long number) {
        IdHash id = cancellations.isEmpty() ? null : Delay.idOf(message);
        return id != null && cancellations.isCancelled(id, number);
    }

    private static PendingRoute pendingRouteOf(Message message) {
        return requireNonNull(message.annotations().pendingRoute());
    }

    private record WheelReader(TimingWheels timers, long wheelId) implements MessageStore.Reader {
        @Override
        public void wake() {
            timers.wake(wheelId);
        }
    }
}
