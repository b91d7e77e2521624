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
final class ModelCopies {
    private final Map<SimulationQueue, Map<GeneratedMessage, ModelCopy>> byQueue = new EnumMap<>(SimulationQueue.class);
    private final Set<ModelCopy> rejected = new LinkedHashSet<>();
    /** For each priority level, the sequence number of each first delivery, by when the engine decided on it. */
    private final Map<Level, NavigableMap<Long, Long>> firstDeliveries = new HashMap<>();

    private long lastSequence;
    /** Counts the batches in which outputs arrive. Within a batch, the order between connections is not known. */
    private long outputBatch;

    void nextOutputBatch() {
        outputBatch++;
    }

    ModelCopy add(SimulationQueue queue, GeneratedMessage generated) {
        ModelCopy copy = new ModelCopy(queue, generated);
        in(queue).put(generated, copy);
        return copy;
    }

    void enqueue(ModelCopy copy) {
        copy.sequence = ++lastSequence;
    }

    Map<GeneratedMessage, ModelCopy> in(SimulationQueue queue) {
        return byQueue.computeIfAbsent(queue, unused -> new LinkedHashMap<>());
    }

    Stream<ModelCopy> all() {
        return byQueue.values().stream().flatMap(copies -> copies.values().stream());
    }

    /** A rejected copy has left its queue, and its dead letter must exist instead. */
    void reject(ModelCopy copy) {
        copy.mayBeDead = true;
        rejected.add(copy);
    }

    void purge(SimulationQueue queue) {
        in(queue).values().stream()
                .filter(copy -> copy.sequence > 0 && !copy.unacked)
                .forEach(this::leave);
    }

    /** Open transactions lose their copies too. */
    void delete(SimulationQueue queue) {
        in(queue).values().forEach(copy -> {
            leave(copy);
            copy.mayBeGone |= !copy.deliveredDead;
        });
    }

    ModelCopy deliver(ObservedMessage observed, long decidedAt) {
        ModelCopy copy = identify(observed);
        Invariant.NOTHING_IS_INVENTED.check(!copy.unacked, "delivered while a client holds it", copy);
        if (observed.dead()) {
            copy.deliveredDead = true;
            return copy;
        }
        if (!observed.redelivered()) {
            checkFirstDelivery(copy, decidedAt);
        }
        copy.delivered = true;
        if (!copy.mayBeGone) {
            // It was delivered just ahead of any purge in this batch of outputs.
            copy.leftQueueInOutputBatch = Long.MAX_VALUE;
        }
        return copy;
    }

    /** Finds the copy that was observed, and checks that it may exist. */
    ModelCopy identify(ObservedMessage observed) {
        ModelCopy copy = in(observed.queue()).get(observed.generated());
        Invariant invented = Invariant.NOTHING_IS_INVENTED;
        invented.check(copy != null, "not routed there, or gone for good", observed);
        Invariant.A_TRANSACTION_IS_ALL_OR_NOTHING.check(copy.sequence > 0, "never committed", copy);
        invented.check(!copy.gone, "back after it had gone for good", copy);
        if (observed.dead()) {
            invented.check(copy.mayBeDead, "dead without a cause", copy);
        } else {
            boolean left = copy.deliveredDead || rejected.contains(copy) || copy.leftQueueInOutputBatch < outputBatch;
            invented.check(!left, "back after it had left its queue", copy);
        }
        Invariant.A_MESSAGE_DELIVERED_BEFORE_IS_MARKED_REDELIVERED.check(
                observed.redelivered() || !(observed.dead() ? copy.deliveredDead : copy.delivered), "unmarked", copy);
        return copy;
    }

    void checkRequiredAreAmong(Set<ModelCopy> present) {
        all().filter(ModelCopy::mustExist)
                .forEach(copy -> Invariant.NOTHING_CONFIRMED_IS_LOST.check(present.contains(copy), "missing", copy));
    }

    /** Resolves all doubt after a restart: a present copy has to stay, and an absent copy must never appear. */
    void keepOnly(Set<ModelCopy> present) {
        for (Map<GeneratedMessage, ModelCopy> copies : byQueue.values()) {
            // A copy that had expired when it was looked for may live on if the clock goes back.
            copies.values().removeIf(copy -> !present.contains(copy) && !copy.mayExpireUnseen());
        }
        all().forEach(copy -> copy.unacked = false);
        for (ModelCopy copy : present) {
            copy.confirmed = true;
            copy.mayBeGone = false;
        }
        rejected.retainAll(present);
    }

    private void leave(ModelCopy copy) {
        copy.leftQueueInOutputBatch = Math.min(copy.leftQueueInOutputBatch, outputBatch);
    }

    private void checkFirstDelivery(ModelCopy copy, long decidedAt) {
        NavigableMap<Long, Long> level =
                firstDeliveries.computeIfAbsent(new Level(copy.queue, copy.level()), unused -> new TreeMap<>());
        Map.Entry<Long, Long> before = level.lowerEntry(decidedAt);
        Map.Entry<Long, Long> after = level.higherEntry(decidedAt);
        Invariant.ORDER_HOLDS.check(
                (before == null || before.getValue() < copy.sequence)
                        && (after == null || after.getValue() > copy.sequence),
                "delivered out of turn",
                copy);
        level.put(decidedAt, copy.sequence);
    }

    private record Level(SimulationQueue queue, int priority) {}
}
