package dev.waypost.engine.session;

import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of one queue. Those that may have room are served round-robin, the highest priority first. A consumer
 * that is found full leaves the rotation until it is woken, so a delivery costs the same however many are full.
 */
public final class Audience {
    private final Queue queue;
    private final Agenda agenda;
    private final Set<Subscription> members = new LinkedHashSet<>();
    private final NavigableMap<Long, ArrayDeque<Subscription>> rotations = new TreeMap<>(Comparator.reverseOrder());
    /** The active consumer of a single-active queue. If cancelled, it stays here until its deliveries are settled. */
    private @Nullable Subscription active;

    /** On a quorum queue, the active consumer gets nothing new while a consumer of higher priority is waiting. */
    private boolean activeIsOutranked;

    Audience(Queue queue, Agenda agenda) {
        this.queue = queue;
        this.agenda = agenda;
    }

    public Queue queue() {
        return queue;
    }

    public int size() {
        return members.size();
    }

    public List<Subscription> members() {
        return List.copyOf(members);
    }

    public boolean isHeldExclusively() {
        return members.size() == 1 && members.iterator().next().options().exclusive();
    }

    public boolean isActive(Subscription member) {
        return !queue.settings().singleActiveConsumer() || member == active;
    }

    void add(Subscription subscription) {
        members.add(subscription);
        subscription.channel().subscriptions().put(subscription.tag(), subscription);
        activeIsOutranked |= outranksActive(subscription);
        wake(subscription);
    }

    void remove(Subscription subscription) {
        members.remove(subscription);
        subscription.channel().subscriptions().remove(subscription.tag());
        subscription.cancel();
        activeIsOutranked = activeIsOutranked && members.stream().anyMatch(this::outranksActive);
        rotations.computeIfPresent(
                subscription.options().priority(),
                (priority, rotation) -> rotation.remove(subscription) && rotation.isEmpty() ? null : rotation);
        wake(subscription);
    }

    /** Call when a consumer may have gained room, or has settled a delivery. */
    public void wake(Subscription subscription) {
        Subscription willing = queue.settings().singleActiveConsumer() ? elect() : subscription;
        if (willing == null || willing.isCancelled()) {
            return;
        }
        if (!willing.inRotation) {
            willing.inRotation = true;
            rotations
                    .computeIfAbsent(willing.options().priority(), unused -> new ArrayDeque<>())
                    .addLast(willing);
        }
        agenda.touch(queue);
    }

    /** The next consumer that has room, or null. It stays the next until {@link #served} is called. */
    public @Nullable Subscription next(Predicate<Subscription> hasRoom) {
        while (!rotations.isEmpty()) {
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

    public void served() {
        ArrayDeque<Subscription> rotation = rotations.firstEntry().getValue();
        rotation.addLast(rotation.removeFirst());
    }

    /** The queue may have become single-active, or stopped being so. */
    void reconsider() {
        clearRotations();
        active = queue.settings().singleActiveConsumer() ? active : null;
        activeIsOutranked = members.stream().anyMatch(this::outranksActive);
        members.forEach(this::wake);
    }

    /** Null while no consumer may be given a message. */
    private @Nullable Subscription elect() {
        if (active != null && !active.isCancelled() && !activeIsOutranked) {
            return active;
        }
        clearRotations();
        if (active != null && active.unsettledCount() > 0) {
            return null;
        }
        // Among equal priorities, max returns the first consumer, which has waited longest.
        active = members.stream()
                .max(Comparator.comparingLong(member -> member.options().priority()))
                .orElse(null);
        activeIsOutranked = false;
        return active;
    }

    private boolean outranksActive(Subscription member) {
        return active != null
                && queue.settings().quorum()
                && member.options().priority() > active.options().priority();
    }

    private void clearRotations() {
        rotations.values().forEach(rotation -> rotation.forEach(member -> member.inRotation = false));
        rotations.clear();
    }
}
