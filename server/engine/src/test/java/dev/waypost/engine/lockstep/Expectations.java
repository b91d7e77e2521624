package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.AN_ID_IS_QUEUED_ONCE_IN_ITS_WINDOW;
import static dev.waypost.engine.simulation.Invariant.A_CANCELLED_MESSAGE_NEVER_ARRIVES;
import static dev.waypost.engine.simulation.Invariant.A_DELAYED_MESSAGE_ARRIVES_ONCE_AND_ON_TIME;
import static dev.waypost.engine.simulation.Invariant.A_MESSAGE_DIES_EXACTLY_AT_ITS_LIMIT;
import static dev.waypost.engine.simulation.Invariant.EXPIRY_IS_ON_TIME;
import static dev.waypost.engine.simulation.Invariant.NOTHING_CONFIRMED_IS_LOST;
import static dev.waypost.engine.simulation.Invariant.NOTHING_IS_INVENTED;
import static dev.waypost.engine.simulation.Invariant.NO_DELAY_IS_EARLY;
import static dev.waypost.engine.simulation.Invariant.TAGS_FILTER;

import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.simulation.Coverage;
import dev.waypost.engine.simulation.Invariant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An exact model of the delivery rules. The broker is idle between steps, so only one outcome is right. */
final class Expectations {
    private static final String EXPIRED = "expired";

    final ExpectedTransactions transactions;
    private final Coverage coverage;
    private final Map<Kind, ExpectedQueue> queues = new EnumMap<>(Kind.class);
    private final Map<String, Long> windowEnds = new HashMap<>();
    private final List<Delayed> delayed = new ArrayList<>();
    private long nowMillis = TestBroker.START_MILLIS;

    Expectations(Coverage coverage) {
        this.coverage = coverage;
        this.transactions = new ExpectedTransactions(this, coverage);
        Kind.ALL.forEach(kind -> queues.put(kind, new ExpectedQueue(kind)));
    }

    ExpectedQueue queue(Kind kind) {
        return queues.get(kind);
    }

    long nowMillis() {
        return nowMillis;
    }

    List<Item> items() {
        return queues.values().stream().flatMap(queue -> queue.items().stream()).toList();
    }

    List<Parcel> delayed() {
        return delayed.stream().map(Delayed::parcel).toList();
    }

    void publish(Parcel parcel) {
        if (parcel.transaction().isEmpty()) {
            admit(parcel, NOTHING_CONFIRMED_IS_LOST);
        } else {
            transactions.prepare(parcel);
        }
    }

    void admit(Parcel parcel, Invariant why) {
        long dueAtMillis = Math.max(nowMillis + parcel.deliverInMillis(), parcel.deliverAtMillis());
        if (dueAtMillis > nowMillis) {
            delayed.add(new Delayed(parcel, dueAtMillis));
            keepOut(parcel, NO_DELAY_IS_EARLY);
        } else {
            route(parcel, why);
        }
    }

    void cancel(String id) {
        for (Delayed each : List.copyOf(delayed)) {
            if (each.parcel().id().equals(id)) {
                delayed.remove(each);
                keepOut(each.parcel(), A_CANCELLED_MESSAGE_NEVER_ARRIVES);
                coverage.countIf(true, "delay cancelled");
            }
        }
    }

    /** Call {@link #catchUp} once the deliveries that time out have been returned. */
    void setClock(long millis) {
        nowMillis = millis;
    }

    void catchUp() {
        transactions.catchUp();
        for (Item item : items()) {
            if (!item.out && item.expiresAtMillis <= nowMillis) {
                coverage.countIf(item.waitsUntilMillis > 0, "expired in back-off");
                coverage.countIf(queue(item.queue).hasEarlierOfKey(item), "expired behind its key");
                kill(item, EXPIRED, EXPIRY_IS_ON_TIME);
            } else if (item.waitsUntilMillis > 0 && item.waitsUntilMillis <= nowMillis) {
                item.waitsUntilMillis = 0;
                coverage.countIf(true, "back-off over");
            }
        }
        delayed.sort(Comparator.comparingLong(Delayed::dueAtMillis));
        while (!delayed.isEmpty() && delayed.get(0).dueAtMillis() <= nowMillis) {
            Parcel parcel = delayed.remove(0).parcel();
            coverage.countIf(parcel.fansOut(), "delayed fan-out");
            route(parcel, A_DELAYED_MESSAGE_ARRIVES_ONCE_AND_ON_TIME);
        }
    }

    void ack(Item item) {
        coverage.countIf(blocksKey(item), "key freed by its dead letter");
        queue(item.queue).exclude(item.name, NOTHING_IS_INVENTED);
    }

    void purge(Kind kind) {
        queue(kind).items().stream().filter(item -> !item.out).forEach(this::ack);
    }

    void reject(Item item) {
        kill(item, "rejected", NOTHING_CONFIRMED_IS_LOST);
    }

    void fail(Item item, Failure failure) {
        coverage.countIf(true, "failure by " + failure);
        failAndWait(item, item.queue.backOffMillis(item.failures + 1, failure));
    }

    void failAndWait(Item item, long waitMillis) {
        item.failures++;
        if (item.queue.hasLimit() && item.failures > item.queue.limit()) {
            coverage.countIf(true, "limit reached in " + item.queue);
            exhaust(item);
        } else {
            if (item.queue.hasLimit()) {
                queue(item.queue).suspect(A_MESSAGE_DIES_EXACTLY_AT_ITS_LIMIT);
            }
            release(item, waitMillis);
        }
    }

    void exhaust(Item item) {
        kill(item, "delivery_limit", A_MESSAGE_DIES_EXACTLY_AT_ITS_LIMIT);
    }

    void release(Item item, long waitMillis) {
        item.out = false;
        item.waitsUntilMillis = waitMillis == 0 ? 0 : nowMillis + waitMillis;
        if (item.expiresAtMillis <= nowMillis) {
            coverage.countIf(true, "expired while out");
            kill(item, EXPIRED, EXPIRY_IS_ON_TIME);
        }
    }

    boolean isBlockedByDeadLetter(Item item) {
        return item.queue == Kind.BLOCKING
                && queue(Kind.DEAD).items().stream().anyMatch(dead -> dead.sharesKeyWith(item) && blocksKey(dead));
    }

    private static boolean blocksKey(Item item) {
        return item.queue == Kind.DEAD
                && item.name.origin() == Kind.BLOCKING
                && !item.key.isEmpty()
                && !item.deathReason.equals(EXPIRED);
    }

    void keepOut(Parcel parcel, Invariant why) {
        parcel.queues().forEach(kind -> queue(kind).exclude(new Item.Name(parcel.serial(), kind), why));
    }

    private void route(Parcel parcel, Invariant why) {
        for (Kind kind : parcel.queues()) {
            Item.Name name = new Item.Name(parcel.serial(), kind);
            if (parcel.fansOut() && !kind.accepts(parcel.tags())) {
                coverage.countIf(true, "filtered by tags");
                queue(kind).exclude(name, TAGS_FILTER);
            } else if (kind == Kind.UNIQUE && !claimId(parcel)) {
                coverage.countIf(true, parcel.deliverInMillis() > 0 ? "delayed repeat" : "repeat");
                queue(kind).exclude(name, AN_ID_IS_QUEUED_ONCE_IN_ITS_WINDOW);
            } else {
                queue(kind).add(new Item(kind, name, parcel.key(), expiryOf(parcel, kind)), why);
            }
        }
    }

    private boolean claimId(Parcel parcel) {
        if (windowEnds.getOrDefault(parcel.id(), 0L) > nowMillis) {
            return false;
        }
        coverage.countIf(
                windowEnds.put(parcel.id(), nowMillis + Kind.WINDOW_MILLIS) != null, "id used after its window");
        queue(Kind.UNIQUE).suspect(AN_ID_IS_QUEUED_ONCE_IN_ITS_WINDOW);
        return true;
    }

    private long expiryOf(Parcel parcel, Kind kind) {
        long own = parcel.ttlMillis() == 0 ? Long.MAX_VALUE : nowMillis + parcel.ttlMillis();
        return kind == Kind.EXPIRING ? Math.min(own, nowMillis + Kind.TTL_MILLIS) : own;
    }

    private void kill(Item item, String reason, Invariant why) {
        queue(item.queue).exclude(item.name, why);
        if (item.queue.hasDeadLetterExchange() || why == A_MESSAGE_DIES_EXACTLY_AT_ITS_LIMIT) {
            Kind target = item.queue.hasDeadLetterExchange() ? Kind.DEAD : Kind.RETRYING_DEAD;
            Item dead = new Item(target, item.name, item.key, Long.MAX_VALUE);
            dead.deathReason = reason;
            queue(target).add(dead, why);
        }
    }

    private record Delayed(Parcel parcel, long dueAtMillis) {}
}
