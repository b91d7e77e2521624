package dev.waypost.engine.simulation;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Every copy of a message that may be in the broker, and the checks on each copy that is delivered. */
final class Copies {
    private final Map<QueueKind, Map<Letter, Copy>> byQueue = new EnumMap<>(QueueKind.class);
    private final Set<Copy> rejected = new LinkedHashSet<>();
    /** For each priority level, the sequence number of each first delivery, by when the engine decided on it. */
    private final Map<Lane, NavigableMap<Long, Long>> firstDeliveries = new HashMap<>();

    private long lastSequence;
    /** Counts the batches in which outputs arrive. Within a batch, the order between connections is not known. */
    private long release;

    void nextRelease() {
        release++;
    }

    Copy add(QueueKind queue, Letter letter) {
        Copy copy = new Copy(queue, letter);
        in(queue).put(letter, copy);
        return copy;
    }

    void enqueue(Copy copy) {
        copy.sequence = ++lastSequence;
    }

    Map<Letter, Copy> in(QueueKind queue) {
        return byQueue.computeIfAbsent(queue, unused -> new LinkedHashMap<>());
    }

    Stream<Copy> all() {
        return byQueue.values().stream().flatMap(copies -> copies.values().stream());
    }

    /** A rejected copy has left its queue, and its dead letter must exist instead. */
    void reject(Copy copy) {
        copy.mayBeDead = true;
        rejected.add(copy);
    }

    void purge(QueueKind queue) {
        in(queue).values().stream()
                .filter(copy -> copy.sequence > 0 && !copy.out)
                .forEach(this::leave);
    }

    /** Open transactions lose their copies too. */
    void delete(QueueKind queue) {
        in(queue).values().forEach(copy -> {
            leave(copy);
            copy.mayBeGone |= !copy.deliveredDead;
        });
    }

    Copy deliver(Sighting sighting, long decidedAt) {
        Copy copy = identify(sighting);
        Invariant.NOTHING_IS_INVENTED.check(!copy.out, "delivered while a client holds it", copy);
        if (sighting.dead()) {
            copy.deliveredDead = true;
            return copy;
        }
        if (!sighting.redelivered()) {
            checkFirstDelivery(copy, decidedAt);
        }
        copy.delivered = true;
        if (!copy.mayBeGone) {
            // It was delivered just ahead of any purge in this batch of outputs.
            copy.leftQueueInRelease = Long.MAX_VALUE;
        }
        return copy;
    }

    /** Finds the copy that was observed, and checks that it may exist. */
    Copy identify(Sighting sighting) {
        Copy copy = in(sighting.queue()).get(sighting.letter());
        Invariant invented = Invariant.NOTHING_IS_INVENTED;
        invented.check(copy != null, "not routed there, or gone for good", sighting);
        Invariant.A_TRANSACTION_IS_ALL_OR_NOTHING.check(copy.sequence > 0, "never committed", copy);
        invented.check(!copy.gone, "back after it had gone for good", copy);
        if (sighting.dead()) {
            invented.check(copy.mayBeDead, "dead without a cause", copy);
        } else {
            boolean left = copy.deliveredDead || rejected.contains(copy) || copy.leftQueueInRelease < release;
            invented.check(!left, "back after it had left its queue", copy);
        }
        Invariant.A_MESSAGE_DELIVERED_BEFORE_IS_MARKED_REDELIVERED.check(
                sighting.redelivered() || !(sighting.dead() ? copy.deliveredDead : copy.delivered), "unmarked", copy);
        return copy;
    }

    void checkOwedAreAmong(Set<Copy> present) {
        all().filter(Copy::isOwed)
                .forEach(copy -> Invariant.NOTHING_CONFIRMED_IS_LOST.check(present.contains(copy), "missing", copy));
    }

    /** Resolves all doubt after a restart: a present copy has to stay, and an absent copy must never appear. */
    void keepOnly(Set<Copy> present) {
        for (Map<Letter, Copy> copies : byQueue.values()) {
            // A copy that had expired when it was looked for may live on if the clock goes back.
            copies.values().removeIf(copy -> !present.contains(copy) && !copy.mayExpireUnseen());
        }
        all().forEach(copy -> copy.out = false);
        for (Copy copy : present) {
            copy.promised = true;
            copy.mayBeGone = false;
        }
        rejected.retainAll(present);
    }

    private void leave(Copy copy) {
        copy.leftQueueInRelease = Math.min(copy.leftQueueInRelease, release);
    }

    private void checkFirstDelivery(Copy copy, long decidedAt) {
        NavigableMap<Long, Long> lane =
                firstDeliveries.computeIfAbsent(new Lane(copy.queue, copy.lane()), unused -> new TreeMap<>());
        Map.Entry<Long, Long> before = lane.lowerEntry(decidedAt);
        Map.Entry<Long, Long> after = lane.higherEntry(decidedAt);
        Invariant.ORDER_HOLDS.check(
                (before == null || before.getValue() < copy.sequence)
                        && (after == null || after.getValue() > copy.sequence),
                "delivered out of turn",
                copy);
        lane.put(decidedAt, copy.sequence);
    }

    private record Lane(QueueKind queue, int priority) {}
}
