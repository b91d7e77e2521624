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
    private final Kind kind;
    private final Map<Item.Name, Item> items = new LinkedHashMap<>();
    private final Map<Item.Name, Invariant> absences = new HashMap<>();
    /** The invariants that have affected this queue's contents since its count was last right. */
    private final Set<Invariant> suspects = new LinkedHashSet<>();

    ExpectedQueue(Kind kind) {
        this.kind = kind;
    }

    List<Item> items() {
        return List.copyOf(items.values());
    }

    void add(Item item, Invariant why) {
        items.put(item.name, item);
        suspects.add(why);
    }

    /** Removes a message, or notes why it has not entered. */
    void exclude(Item.Name name, Invariant why) {
        items.remove(name);
        absences.put(name, why);
        suspects.add(why);
    }

    void suspect(Invariant invariant) {
        suspects.add(invariant);
    }

    Item require(Item.Name name) {
        Item item = items.get(name);
        absences.getOrDefault(name, NOTHING_IS_INVENTED).check(item != null, "came out of " + kind, name);
        return item;
    }

    long queuedCount() {
        return items.values().stream().filter(item -> !item.out).count();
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

    boolean hasKeyOut(Item item) {
        return items.values().stream().anyMatch(other -> other.out && other.sharesKeyWith(item));
    }

    /** Messages dead-lettered at the same moment have no promised order, so a dead queue's order is unknown. */
    boolean hasEarlierOfKey(Item item) {
        return !kind.holdsDeadLetters()
                && items.values().stream().takeWhile(other -> other != item).anyMatch(item::sharesKeyWith);
    }
}
