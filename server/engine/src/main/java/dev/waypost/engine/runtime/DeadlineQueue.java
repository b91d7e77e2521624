package dev.waypost.engine.runtime;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** In-memory deadlines of one purpose, at most one for each key, with the callback that runs when one is due. */
public final class DeadlineQueue<K> {
    private final Consumer<K> whenDue;
    private final Map<K, Deadline<K>> byKey = new HashMap<>();
    private final NavigableSet<Deadline<K>> byTime = new TreeSet<>(
            Comparator.<Deadline<K>>comparingLong(Deadline::dueAtMillis).thenComparingLong(Deadline::sequence));
    private long sequence;

    DeadlineQueue(Consumer<K> whenDue) {
        this.whenDue = whenDue;
    }

    public void set(K key, long dueAtMillis) {
        clear(key);
        Deadline<K> deadline = new Deadline<>(key, dueAtMillis, sequence++);
        byKey.put(key, deadline);
        byTime.add(deadline);
    }

    /** Sets a deadline unless the key has one that is no later. */
    public void bringForward(K key, long dueAtMillis) {
        Deadline<K> current = byKey.get(key);
        if (current == null || current.dueAtMillis() > dueAtMillis) {
            set(key, dueAtMillis);
        }
    }

    /** Makes the key due in the next round, even if the clock is set back before then. */
    public void makeDue(K key) {
        bringForward(key, 0);
    }

    public boolean contains(K key) {
        return byKey.containsKey(key);
    }

    /** Returns whether the key had a deadline. */
    public boolean clear(K key) {
        Deadline<K> deadline = byKey.remove(key);
        return deadline != null && byTime.remove(deadline);
    }

    /** A deadline that is set meanwhile waits for the next round, even if it is due. */
    void runDue(long nowMillis, BooleanSupplier turnIsOver) {
        for (long end = sequence;
                nextDueAtMillis() <= nowMillis && byTime.first().sequence() < end; ) {
            K key = byTime.first().key();
            clear(key);
            whenDue.accept(key);
            if (turnIsOver.getAsBoolean()) {
                return;
            }
        }
    }

    long nextDueAtMillis() {
        return byTime.isEmpty() ? Long.MAX_VALUE : byTime.first().dueAtMillis();
    }

    private record Deadline<K>(K key, long dueAtMillis, long sequence) {}
}
