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

import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.simulation.Invariant;
import dev.waypost.engine.simulation.SimulationCoverage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An exact model of the delivery rules. The broker is idle between steps, so only one outcome is right. */
final class ExpectedState {
    private static final String EXPIRED = "expired";

    final ExpectedTransactions transactions;
    private final SimulationCoverage coverage;
    private final Map<LockstepQueue, ExpectedQueue> queues = new EnumMap<>(LockstepQueue.class);
    private final Map<String, Long> windowEnds = new HashMap<>();
    private final List<Delayed> delayed = new ArrayList<>();
    private long nowMillis = SimulatedEngine.START_MILLIS;

    ExpectedState(SimulationCoverage coverage) {
        this.coverage = coverage;
        this.transactions = new ExpectedTransactions(this, coverage);
        LockstepQueue.ALL.forEach(kind -> queues.put(kind, new ExpectedQueue(kind)));
    }

    ExpectedQueue queue(LockstepQueue kind) {
        return queues.get(kind);
    }

    long nowMillis() {
        return nowMillis;
    }

    List<ExpectedMessage> messages() {
        return queues.values().stream()
                .flatMap(queue -> queue.messages().stream())
                .toList();
    }

    List<PublishedMessage> delayed() {
        return delayed.stream().map(Delayed::published).toList();
    }

    void publish(PublishedMessage published) {
        if (published.transaction().isEmpty()) {
            admit(published, NOTHING_CONFIRMED_IS_LOST);
        } else {
            transactions.prepare(published);
        }
    }

    void admit(PublishedMessage published, Invariant why) {
        long dueAtMillis = Math.max(nowMillis + published.deliverInMillis(), published.deliverAtMillis());
        if (dueAtMillis > nowMillis) {
            delayed.add(new Delayed(published, dueAtMillis));
            expectAbsent(published, NO_DELAY_IS_EARLY);
        } else {
            route(published, why);
        }
    }

    void cancel(String id) {
        for (Delayed each : List.copyOf(delayed)) {
            if (each.published().id().equals(id)) {
                delayed.remove(each);
                expectAbsent(each.published(), A_CANCELLED_MESSAGE_NEVER_ARRIVES);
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
        for (ExpectedMessage item : messages()) {
            if (!item.unacked && item.expiresAtMillis <= nowMillis) {
                coverage.countIf(item.waitsUntilMillis > 0, "expired in back-off");
                coverage.countIf(queue(item.queue).hasEarlierOfKey(item), "expired behind its key");
                deadLetter(item, EXPIRED, EXPIRY_IS_ON_TIME);
            } else if (item.waitsUntilMillis > 0 && item.waitsUntilMillis <= nowMillis) {
                item.waitsUntilMillis = 0;
                coverage.countIf(true, "back-off over");
            }
        }
        delayed.sort(Comparator.comparingLong(Delayed::dueAtMillis));
        while (!delayed.isEmpty() && delayed.get(0).dueAtMillis() <= nowMillis) {
            PublishedMessage published = delayed.remove(0).published();
            coverage.countIf(published.fansOut(), "delayed fan-out");
            route(published, A_DELAYED_MESSAGE_ARRIVES_ONCE_AND_ON_TIME);
        }
    }

    void ack(ExpectedMessage item) {
        coverage.countIf(blocksKey(item), "key freed by its dead letter");
        queue(item.queue).exclude(item.name, NOTHING_IS_INVENTED);
    }

    void purge(LockstepQueue kind) {
        queue(kind).messages().stream().filter(item -> !item.unacked).forEach(this::ack);
    }

    void reject(ExpectedMessage item) {
        deadLetter(item, "rejected", NOTHING_CONFIRMED_IS_LOST);
    }

    void fail(ExpectedMessage item, DeliveryFailure failure) {
        coverage.countIf(true, "failure by " + failure);
        failAndWait(item, item.queue.backOffMillis(item.failures + 1, failure));
    }

    void failAndWait(ExpectedMessage item, long waitMillis) {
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

    void exhaust(ExpectedMessage item) {
        deadLetter(item, "delivery_limit", A_MESSAGE_DIES_EXACTLY_AT_ITS_LIMIT);
    }

    void release(ExpectedMessage item, long waitMillis) {
        item.unacked = false;
        item.waitsUntilMillis = waitMillis == 0 ? 0 : nowMillis + waitMillis;
        if (item.expiresAtMillis <= nowMillis) {
            coverage.countIf(true, "expired while out");
            deadLetter(item, EXPIRED, EXPIRY_IS_ON_TIME);
        }
    }

    boolean isBlockedByDeadLetter(ExpectedMessage item) {
        return item.queue == LockstepQueue.BLOCKING
                && queue(LockstepQueue.DEAD).messages().stream()
                        .anyMatch(dead -> dead.sharesKeyWith(item) && blocksKey(dead));
    }

    private static boolean blocksKey(ExpectedMessage item) {
        return item.queue == LockstepQueue.DEAD
                && item.name.origin() == LockstepQueue.BLOCKING
                && !item.key.isEmpty()
                && !item.deathReason.equals(EXPIRED);
    }

    void expectAbsent(PublishedMessage published, Invariant why) {
        published
                .queues()
                .forEach(kind -> queue(kind).exclude(new ExpectedMessage.Name(published.serial(), kind), why));
    }

    private void route(PublishedMessage published, Invariant why) {
        for (LockstepQueue kind : published.queues()) {
            ExpectedMessage.Name name = new ExpectedMessage.Name(published.serial(), kind);
            if (published.fansOut() && !kind.accepts(published.tags())) {
                coverage.countIf(true, "filtered by tags");
                queue(kind).exclude(name, TAGS_FILTER);
            } else if (kind == LockstepQueue.UNIQUE && !claimId(published)) {
                coverage.countIf(true, published.deliverInMillis() > 0 ? "delayed repeat" : "repeat");
                queue(kind).exclude(name, AN_ID_IS_QUEUED_ONCE_IN_ITS_WINDOW);
            } else {
                queue(kind).add(new ExpectedMessage(kind, name, published.key(), expiryOf(published, kind)), why);
            }
        }
    }

    private boolean claimId(PublishedMessage published) {
        if (windowEnds.getOrDefault(published.id(), 0L) > nowMillis) {
            return false;
        }
        coverage.countIf(
                windowEnds.put(published.id(), nowMillis + LockstepQueue.WINDOW_MILLIS) != null,
                "id used after its window");
        queue(LockstepQueue.UNIQUE).suspect(AN_ID_IS_QUEUED_ONCE_IN_ITS_WINDOW);
        return true;
    }

    private long expiryOf(PublishedMessage published, LockstepQueue kind) {
        long own = published.ttlMillis() == 0 ? Long.MAX_VALUE : nowMillis + published.ttlMillis();
        return kind == LockstepQueue.EXPIRING ? Math.min(own, nowMillis + LockstepQueue.TTL_MILLIS) : own;
    }

    private void deadLetter(ExpectedMessage item, String reason, Invariant why) {
        queue(item.queue).exclude(item.name, why);
        if (item.queue.hasDeadLetterExchange() || why == A_MESSAGE_DIES_EXACTLY_AT_ITS_LIMIT) {
            LockstepQueue target =
                    item.queue.hasDeadLetterExchange() ? LockstepQueue.DEAD : LockstepQueue.RETRYING_DEAD;
            ExpectedMessage dead = new ExpectedMessage(target, item.name, item.key, Long.MAX_VALUE);
            dead.deathReason = reason;
            queue(target).add(dead, why);
        }
    }

    private record Delayed(PublishedMessage published, long dueAtMillis) {}
}
