package dev.waypost.cluster.log;

import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.BatchReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where each entry of the replicated log ends in the journal. It is only in memory, and is thread-safe. */
final class EntryTable {
    /** The first is that of the log's start, whose entry is no longer in the log. */
    private final List<Row> rows = new ArrayList<>();

    private long startIndex;

    enum Kind {
        BATCHES,
        MEMBERS,
        EMPTY
    }

    /**
     * @param end the address of the next entry's first batch
     * @param unitEnd the end of the last whole unit
     */
    record Row(Kind kind, long term, long end, long unitEnd, Members members) {}

    EntryTable(SnapshotMark start) {
        startIndex = start.index();
        rows.add(new Row(Kind.EMPTY, start.term(), start.address(), start.address(), new Members(start.members())));
    }

    synchronized long lastIndex() {
        return startIndex + rows.size() - 1;
    }

    synchronized Row last() {
        return rows.get(rows.size() - 1);
    }

    synchronized @Nullable Row find(long index) {
        return index < startIndex || index > lastIndex() ? null : row(index);
    }

    synchronized Row row(long index) {
        return rows.get(Math.toIntExact(index - startIndex));
    }

    synchronized void addBatches(long end, boolean endsUnit) {
        Row last = last();
        rows.add(new Row(Kind.BATCHES, last.term(), end, endsUnit ? end : last.unitEnd(), last.members()));
    }

    /** A new leader does not go on with an unfinished unit, so its batches will take that unit's addresses. */
    synchronized void addWithoutBatches(ReplicatedEntry entry) {
        Row last = last();
        long end = entry.term() == last.term() ? last.end() : last.unitEnd();
        Members members = entry.members();
        rows.add(
                members == null
                        ? new Row(Kind.EMPTY, entry.term(), end, last.unitEnd(), last.members())
                        : new Row(Kind.MEMBERS, entry.term(), end, last.unitEnd(), members));
    }

    /** Empties the entries of an unfinished unit that began at this address. */
    synchronized void emptyFrom(long address) {
        for (int i = rows.size() - 1;
                rows.get(i).end() > address || (i > 0 && rows.get(i).kind() != Kind.BATCHES);
                i--) {
            Row row = rows.get(i);
            Kind kind = row.kind() == Kind.BATCHES ? Kind.EMPTY : row.kind();
            rows.set(i, new Row(kind, row.term(), address, address, row.members()));
        }
    }

    /** The end of the last entry that has batches. */
    synchronized long batchesEnd() {
        int i = rows.size() - 1;
        while (i > 0 && rows.get(i).kind() != Kind.BATCHES) {
            i--;
        }
        return rows.get(i).end();
    }

    /** The last entry with batches that are all below the address, or else the log's start. */
    synchronized long lastIndexBelow(long address) {
        long index = lastIndex();
        while (index > startIndex
                && (row(index).kind() != Kind.BATCHES || row(index).end() > address)) {
            index--;
        }
        return index;
    }

    /** The latest mark at or before an entry, or else the log's start. */
    synchronized SnapshotMark markUpTo(long index) {
        long at = Math.max(index, startIndex);
        while (row(at).end() != row(at).unitEnd() || row(at).members().areChanging()) {
            at--;
        }
        Row row = row(at);
        return new SnapshotMark(row.term(), at, row.end(), row.members().current());
    }

    synchronized void removeAfter(long index) {
        rows.subList(Math.toIntExact(index + 1 - startIndex), rows.size()).clear();
    }

    synchronized void startAt(SnapshotMark mark) {
        rows.subList(0, Math.toIntExact(mark.index() - startIndex)).clear();
        startIndex = mark.index();
    }

    synchronized LogOutline outline() {
        List<ReplicatedEntry> entries = new ArrayList<>();
        for (long index = startIndex + 1; index <= lastIndex(); index++) {
            Row row = row(index);
            if (row.kind() != Kind.BATCHES) {
                entries.add(ReplicatedEntry.of(row.term(), index, row.kind() == Kind.MEMBERS ? row.members() : null));
            }
        }
        return new LogOutline(markUpTo(startIndex), entries);
    }

    /**
     * Merges an outline with the journal's batches, each of which names its entry. The log ends before the first entry
     * that is in neither, or is incomplete.
     *
     * @return false if batches of another entry follow
     */
    synchronized boolean recover(List<ReplicatedEntry> withoutBatches, BatchReader batches) {
        ArrayDeque<ReplicatedEntry> outlined = new ArrayDeque<>(withoutBatches);
        while (true) {
            long next = lastIndex() + 1;
            if (!outlined.isEmpty() && outlined.getFirst().index() == next) {
                addWithoutBatches(outlined.removeFirst());
            } else if (!batches.next()) {
                return true;
            } else if (batches.entryIndex() != next) {
                return false;
            } else if (batches.endsEntry()) {
                Batch batch = batches.batch();
                addBatches(batch.end().address(), !batch.continued());
            }
        }
    }
}
