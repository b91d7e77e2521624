package dev.waypost.cluster.log;

import dev.waypost.store.JournalFiles;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.BatchReader;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Segment;
import java.util.List;
import java.util.function.Consumer;

/**
 * A node's Raft log, stored in its journal, so that each body is written once. The journal therefore has a tail that is
 * not committed and may be cut off. Nothing else reads beyond {@link Committed#address}.
 *
 * <p>One thread appends, truncates and purges, and each of those is durable when it returns. Any thread may do the
 * rest.
 */
public final class JournalLog implements AutoCloseable {
    private final JournalFiles files;
    private final Consumer<LogOutline> save;
    private final EntryTable table;
    private final RecentEntries recent = new RecentEntries();
    private final JournalLogReader reader;
    private final Object committing = new Object();

    private volatile long storedIndex;
    private volatile Committed committed;
    private volatile Listener listener = term -> {};
    private long announcedIndex;
    private long announcedTerm;

    /**
     * The last entry that is both committed and synced on this node.
     *
     * @param address the end of the last whole unit that is
     */
    public record Committed(long term, long index, long address) {}

    interface Listener {
        /** Called in order for each entry with batches, once {@link #committed} includes it. It must not block. */
        void onCommitted(long term);
    }

    /**
     * Finds the log's entries in the journal, and cuts off an incomplete one.
     *
     * @param save replaces the stored outline, atomically and durably
     */
    public JournalLog(JournalFiles files, LogOutline outline, Consumer<LogOutline> save) {
        this.files = files;
        this.save = save;
        this.table = new EntryTable(outline.start());
        this.reader = new JournalLogReader(files, table, recent);
        long journalEnd = files.writer().address();
        boolean isInOrder;
        try (BatchReader batches = files.read(outline.start().address(), journalEnd)) {
            isInOrder = table.recover(outline.entries(), batches);
        }
        long committedAddress = files.committedAddress();
        // A copy of the leader's files ends at its checkpoint, which may be after the entries that the copy knows.
        if (!isInOrder && table.batchesEnd() < committedAddress && journalEnd > committedAddress) {
            throw StoreException.missing("the replicated log in %s lacks entry %d, which was committed"
                    .formatted(files.disk(), table.lastIndex() + 1));
        }
        long committedIndex = table.lastIndexBelow(committedAddress);
        committed = new Committed(table.row(committedIndex).term(), committedIndex, committedAddress);
        storedIndex = table.lastIndex();
        cutJournal(table.batchesEnd());
        if (table.outline().entries().size() < outline.entries().size()) {
            save.accept(table.outline());
        }
        files.segments().retainFrom(outline.start().address());
    }

    /** The last whole entry in a folder that is not open, without its data. It changes no file. */
    public static ReplicatedEntry lastEntryIn(Disk disk, LogOutline outline) {
        EntryTable table = new EntryTable(outline.start());
        JournalSegments segments = JournalSegments.find(disk);
        long end = segments.all().stream().mapToLong(Segment::end).max().orElse(0);
        try (BatchReader batches =
                new BatchReader(disk, segments, outline.start().address(), end)) {
            table.recover(outline.entries(), batches);
        } catch (StoreException tornEnd) {
            if (tornEnd.fault() == null) {
                throw tornEnd;
            }
        }
        return ReplicatedEntry.of(table.last().term(), table.lastIndex(), null);
    }

    /** A broker's store reads them, up to what is committed. */
    public JournalFiles files() {
        return files;
    }

    public JournalLogReader reader() {
        return reader;
    }

    void listen(Listener wanted) {
        listener = wanted;
    }

    /** The last entry that has been purged. */
    public SnapshotMark start() {
        return table.markUpTo(0);
    }

    /** The entries that are not in the journal. */
    public List<ReplicatedEntry> entriesWithoutBatches() {
        return table.outline().entries();
    }

    /** The last entry that is synced. */
    public long lastIndex() {
        return storedIndex;
    }

    public long lastTerm() {
        return table.last().term();
    }

    /** As the log last names them, which may not be committed. */
    public Members members() {
        return table.last().members();
    }

    public Committed committed() {
        return committed;
    }

    public SnapshotMark committedMark() {
        return table.markUpTo(committed.index());
    }

    /** Whether it holds this committed entry, or did before it was purged. */
    public boolean reaches(long term, long index) {
        EntryTable.Row row = table.find(index);
        return index <= committed.index() || (row != null && row.term() == term);
    }

    public void append(List<ReplicatedEntry> entries) {
        boolean outlineHasChanged = false;
        for (ReplicatedEntry entry : entries) {
            if (entry.index() != table.lastIndex() + 1) {
                throw new IllegalStateException("entry " + entry.index() + " arrived after " + table.lastIndex());
            }
            List<Batch> batches = entry.batches();
            if (batches.isEmpty() || followsEmptiedPart(batches)) {
                table.addWithoutBatches(entry);
                outlineHasChanged = true;
            } else {
                if (outlineHasChanged && table.batchesEnd() <= files.committedAddress()) {
                    // Once a copied journal has grown, a start has to find every entry of the copy.
                    save.accept(table.outline());
                    outlineHasChanged = false;
                }
                write(entry, batches);
            }
        }
        files.writer().sync();
        if (outlineHasChanged) {
            save.accept(table.outline());
        }
        synchronized (committing) {
            storedIndex = table.lastIndex();
            advance();
        }
    }

    /**
     * Raft may announce a commit before this node has stored the entry, or has cut off another with that index.
     *
     * @param currentTerm this node's, at a time after it heard of the commit
     */
    public void commit(long index, long currentTerm) {
        synchronized (committing) {
            if (index > announcedIndex) {
                announcedIndex = index;
                announcedTerm = currentTerm;
                advance();
            }
        }
    }

    public void truncateAfter(long index) {
        synchronized (committing) {
            if (index < committed.index()) {
                throw new IllegalStateException("entry " + committed.index() + " is committed, and cannot be cut off");
            }
            storedIndex = index;
            table.removeAfter(index);
        }
        cutJournal(table.batchesEnd());
        save.accept(table.outline());
    }

    /** Gives up the committed entries before this one, so that compaction may take their segments. */
    public void purgeBefore(long index) {
        SnapshotMark start = table.markUpTo(Math.min(index - 1, committed.index()));
        table.startAt(start);
        save.accept(table.outline());
        files.segments().retainFrom(start.address());
    }

    @Override
    public void close() {
        files.close();
    }

    /** One leader may have emptied the parts of an unfinished unit, which the next still has. */
    private boolean followsEmptiedPart(List<Batch> batches) {
        EntryTable.Row last = table.last();
        return last.kind() == EntryTable.Kind.EMPTY
                && batches.get(0).position().address() > last.end()
                && batches.get(batches.size() - 1).continued();
    }

    private void write(ReplicatedEntry entry, List<Batch> batches) {
        long address = batches.get(0).position().address();
        EntryTable.Row last = table.last();
        if (address != last.end() || entry.term() != last.term()) {
            throw new IllegalStateException("entry %d of term %d, for address %d, arrived after %s"
                    .formatted(entry.index(), entry.term(), address, last));
        }
        // A copy of the leader's files already holds the batches of the entries up to its checkpoint.
        long keptAddress = files.committedAddress();
        if (files.writer().address() > Math.max(address, keptAddress)) {
            // A leader proposes only once its term's first entry is committed, so nobody will finish that unit now.
            table.emptyFrom(address);
            save.accept(table.outline());
            cutJournal(address);
        }
        List<Batch> lacking = address >= keptAddress
                ? batches
                : batches.stream()
                        .filter(batch -> batch.position().address() >= keptAddress)
                        .toList();
        files.writer().write(lacking, entry.index());
        Batch lastBatch = batches.get(batches.size() - 1);
        table.addBatches(lastBatch.end().address(), !lastBatch.continued());
        recent.add(entry, batches);
    }

    private void cutJournal(long address) {
        recent.removeFrom(address);
        files.writer().truncate(Math.max(address, files.committedAddress()));
    }

    /** A log whose last entry is from the announcing term or a later one agrees with all that was committed by then. */
    private void advance() {
        long upTo = Math.min(announcedIndex, storedIndex);
        if (upTo <= committed.index() || table.row(storedIndex).term() < announcedTerm) {
            return;
        }
        for (long index = committed.index() + 1; index <= upTo; index++) {
            EntryTable.Row row = table.row(index);
            committed = new Committed(row.term(), index, Math.max(committed.address(), row.unitEnd()));
            if (row.kind() == EntryTable.Kind.BATCHES) {
                listener.onCommitted(row.term());
            }
        }
    }
}
