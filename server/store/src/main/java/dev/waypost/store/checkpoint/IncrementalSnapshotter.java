package dev.waypost.store.checkpoint;

import static java.util.Objects.requireNonNull;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds the members of a large collection to a snapshot over several rounds, so that traffic does not wait for all of
 * them. A member that is about to change is added out of turn, so the snapshot has each member as it was at the
 * beginning. The members form a linked list, so beginning copies nothing.
 */
public final class IncrementalSnapshotter<T> {
    private final BiConsumer<T, Snapshot> addToSnapshot;
    private @Nullable Member first;
    private @Nullable Member last;
    private @Nullable Member cursor;
    private @Nullable Snapshot target;
    private int generation;

    public IncrementalSnapshotter(BiConsumer<T, Snapshot> addToSnapshot) {
        this.addToSnapshot = addToSnapshot;
    }

    /** Registers a member. A snapshot that has already begun leaves it out. */
    public Member add(T value) {
        Member member = new Member(value);
        member.previous = last;
        if (last == null) {
            first = member;
        } else {
            last.next = member;
        }
        last = member;
        return member;
    }

    public void begin(Snapshot snapshot) {
        while (snapshotNext()) {
            // Completes the previous snapshot first.
        }
        generation++;
        cursor = first;
        target = snapshot;
        snapshot.register(this);
    }

    /** Adds the next member to the snapshot. Returns false if none is left. */
    boolean snapshotNext() {
        Member member = cursor;
        if (member == null) {
            target = null;
            return false;
        }
        cursor = member.next;
        member.beforeChange();
        return true;
    }

    public final class Member {
        private final T value;
        private @Nullable Member previous;
        private @Nullable Member next;
        private int savedInGeneration = generation;

        private Member(T value) {
            this.value = value;
        }

        public void beforeChange() {
            if (savedInGeneration != generation) {
                savedInGeneration = generation;
                addToSnapshot.accept(value, requireNonNull(target));
            }
        }

        /** Call before the value is changed for its removal. */
        public void remove() {
            beforeChange();
            cursor = cursor == this ? next : cursor;
            if (previous == null) {
                first = next;
            } else {
                previous.next = next;
            }
            if (next == null) {
                last = previous;
            } else {
                next.previous = previous;
            }
            previous = null;
            next = null;
        }
    }
}
