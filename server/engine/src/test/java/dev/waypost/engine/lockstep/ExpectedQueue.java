package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.NOTHING_CONFIRMED_IS_LOST;
import static dev.waypost.engine.simulation.Invariant.NOTHING_IS_INVENTED;

import dev.waypost.engine.simulation.Invariant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What one queue should hold, in the order of enqueueing, and the invariant that is to blame if it does not. */
final class ExpectedQueue {
    private final LockstepQueue kind;
    private final Map<ExpectedMessage.Name, ExpectedMessage> messages = new LinkedHashMap<>();
    private final Map<ExpectedMessage.Name, Invariant> absences = new HashMap<>();
    /** The invariants that have affected this queue's contents since its count was last right. */
    private final Set<Invariant> suspects = new LinkedHashSet<>();

    ExpectedQueue(LockstepQueue kind) {
        this.kind = kind;
    }

    List<ExpectedMessage> messages() {
        return List.copyOf(messages.values());
    }

    void add(ExpectedMessage item, Invariant why) {
        messages.put(item.name, item);
        suspects.add(why);
    }

    /** Removes a message, or notes why it has not entered. */
    void exclude(ExpectedMessage.Name name, Invariant why) {
        messages.remove(name);
        absences.put(name, why);
        suspects.add(why);
    }

    void suspect(Invariant invariant) {
        suspects.add(invariant);
    }

    ExpectedMessage require(ExpectedMessage.Name name) {
        ExpectedMessage item = messages.get(name);
        absences.getOrDefault(name, NOTHING_IS_INVENTED).check(item != null, "came out of " + kind, name);
        return item;
    }

    long queuedCount() {
        return messages.values().stream().filter(item -> !item.unacked).count();
    }

    void checkCount(long queuedCount) {
        long expected = queuedCount();
        Invariant unexplained = queuedCount < expected ? NOTHING_CONFIRMED_IS_LOST : NOTHING_IS_INVENTED;
        suspects.stream()
                .findFirst()
                .orElse(unexplained)
                .check(
                        queuedCount == expected,
                        kind + " has " + queuedCount + " queued and not " + expected + ", after",
                        suspects);
        suspects.clear();
    }

    boolean hasUnackedWithSameKey(ExpectedMessage item) {
        return messages.values().stream().anyMatch(other -> other.unacked && other.sharesKeyWith(item));
    }

    /** Messages dead-lettered at the same moment have no promised order, so a dead queue's order is unknown. */
    boolean hasEarlierOfKey(ExpectedMessage item) {
        return !kind.holdsDeadLetters()
                && messages.values().stream().takeWhile(other -> other != item).anyMatch(item::sharesKeyWith);
    }
}
