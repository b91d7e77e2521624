package dev.waypost.engine.session;

import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.RunnableQueues;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of one queue. Those that may have room are served round-robin, the highest priority first. A consumer
 * that is found full leaves the rotation until it is woken, so a delivery costs the same however many are full.
 */
public final class QueueConsumers {
    private final Queue queue;
    private final RunnableQueues runnableQueues;
    private final Set<Subscription> subscriptions = new LinkedHashSet<>();
    private final NavigableMap<Long, ArrayDeque<Subscription>> rotations = new TreeMap<>(Comparator.reverseOrder());
    /** The active consumer of a single-active queue. If cancelled, it stays here until its deliveries are settled. */
    private @Nullable Subscription active;

    /** On a quorum queue, the active consumer gets nothing new while a consumer of higher priority is waiting. */
    private boolean activeIsOutranked;

    /** The queue has moved here, and some of its consumers may still be on their way. */
    private boolean awaitsMoved;

    QueueConsumers(Queue queue, RunnableQueues runnableQueues) {
        this.queue = queue;
        this.runnableQueues = runnableQueues;
    }

    public Queue queue() {
        return queue;
    }

    public int size() {
        return subscriptions.size();
    }

    public List<Subscription> subscriptions() {
        return List.copyOf(subscriptions);
    }

    public boolean awaitsMoved() {
        return awaitsMoved;
    }

    public void setAwaitsMoved(boolean awaits) {
        awaitsMoved = awaits;
        runnableQueues.wake(queue);
    }

    public boolean isHeldExclusively() {
        return subscriptions.size() == 1
                && subscriptions.iterator().next().options().exclusive();
    }

    public boolean isActive(Subscription consumer) {
        return !queue.settings().singleActiveConsumer() || consumer == active;
    }

    /** Whether it is the active consumer of a single-active queue. */
    public boolean isElected(Subscription consumer) {
        return consumer == active;
    }

    /** Call once all consumers are restored, with the one that an earlier leader had elected. */
    public void restoreElected(Subscription consumer) {
        setActive(consumer);
        settingsChanged();
    }

    void add(Subscription subscription) {
        subscriptions.add(subscription);
        subscription.markChanged();
        subscription.channel().subscriptions().put(subscription.tag(), subscription);
        activeIsOutranked |= outranksActive(subscription);
        wake(subscription);
    }

    void remove(Subscription subscription) {
        subscriptions.remove(subscription);
        subscription.channel().subscriptions().remove(subscription.tag());
        subscription.cancel();
        activeIsOutranked = activeIsOutranked && subscriptions.stream().anyMatch(this::outranksActive);
        rotations.computeIfPresent(
                subscription.options().priority(),
                (priority, rotation) -> rotation.remove(subscription) && rotation.isEmpty() ? null : rotation);
        wake(subscription);
    }

    /** Call when a consumer may have gained room, or has settled a delivery. */
    public void wake(Subscription subscription) {
        Subscription candidate = queue.settings().singleActiveConsumer() ? electActive() : subscription;
        if (candidate == null || candidate.isCancelled()) {
            return;
        }
        if (!candidate.inRotation) {
            candidate.inRotation = true;
            rotations
                    .computeIfAbsent(candidate.options().priority(), unused -> new ArrayDeque<>())
                    .addLast(candidate);
        }
        runnableQueues.wake(queue);
    }

    /** The next consumer that has room, or null. It stays the next until {@link #advanceRotation} is called. */
    public @Nullable Subscription next(Predicate<Subscription> hasRoom) {
        while (!rotations.isEmpty() && !(awaitsMoved && queue.settings().singleActiveConsumer())) {
            ArrayDeque<Subscription> rotation = rotations.firstEntry().getValue();
            if (hasRoom.test(rotation.getFirst())) {
                return rotation.getFirst();
            }
            rotation.removeFirst().inRotation = false;
            if (rotation.isEmpty()) {
                rotations.pollFirstEntry();
            }
        }
        return null;
    }

    public void advanceRotation() {
        ArrayDeque<Subscription> rotation = rotations.firstEntry().getValue();
        rotation.addLast(rotation.removeFirst());
    }

    /** The queue may have become single-active, or stopped being so. */
    void settingsChanged() {
        clearRotations();
        setActive(queue.settings().singleActiveConsumer() ? active : null);
        activeIsOutranked = subscriptions.stream().anyMatch(this::outranksActive);
        subscriptions.forEach(this::wake);
    }

    /** Null while no consumer may be given a message. */
    private @Nullable Subscription electActive() {
        if (active != null && !active.isCancelled() && !activeIsOutranked) {
            return active;
        }
        clearRotations();
        if (active != null && active.unackedCount() > 0) {
            return null;
        }
        // Among equal priorities, max returns the first consumer, which has waited longest.
        setActive(subscriptions.stream()
                .max(Comparator.comparingLong(consumer -> consumer.options().priority()))
                .orElse(null));
        activeIsOutranked = false;
        return active;
    }

    private void setActive(@Nullable Subscription consumer) {
        if (consumer != active) {
            Stream.of(active, consumer).filter(Objects::nonNull).forEach(Subscription::markChanged);
            active = consumer;
        }
    }

    private boolean outranksActive(Subscription consumer) {
        return active != null
                && queue.settings().quorum()
                && consumer.options().priority() > active.options().priority();
    }

    private void clearRotations() {
        rotations.values().forEach(rotation -> rotation.forEach(consumer -> consumer.inRotation = false));
        rotations.clear();
    }
}
