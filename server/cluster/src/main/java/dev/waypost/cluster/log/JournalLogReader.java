package dev.waypost.cluster.log;

import dev.waypost.store.JournalFiles;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.BatchReader;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the entries of a {@link JournalLog}, from memory if they are recent, and else from the journal. Thread-safe.
 */
public final class JournalLogReader {
    private final JournalFiles files;
    private final EntryTable table;
    private final RecentEntries recent;

    JournalLogReader(JournalFiles files, EntryTable table, RecentEntries recent) {
        this.files = files;
        this.table = table;
        this.recent = recent;
    }

    /** An entry without its data, or null if the log does not hold it. */
    public @Nullable ReplicatedEntry describe(long index) {
        EntryTable.Row row = table.find(index);
        return row == null
                ? null
                : ReplicatedEntry.of(row.term(), index, row.kind() == EntryTable.Kind.MEMBERS ? row.members() : null);
    }

    /** Whether {@link #recentData} has every entry after this one. */
    public boolean isRecent(long index) {
        return index >= table.lastIndex() || recent.hasAllAfter(index);
    }

    /** An entry's data, unless it would have to be read. */
    public @Nullable ByteBuffer recentData(long index) {
        EntryTable.Row row = table.find(index);
        return row != null && row.kind() != EntryTable.Kind.BATCHES ? ByteBuffer.allocate(0) : recent.data(index);
    }

    /** Reads an entry's data. It fails at any damage, and returns null if the entry has gone meanwhile. */
    public @Nullable ByteBuffer readData(long index) {
        EntryTable.Row before = table.find(index - 1);
        EntryTable.Row row = table.find(index);
        if (before == null || row == null) {
            return null;
        }
        ByteBuffer data = ByteBuffer.allocate(Math.toIntExact(Math.max(0, row.end() - before.end())));
        try (BatchReader batches = files.read(before.end(), row.end())) {
            while (batches.next() && batches.entryIndex() == index) {
                FileFault fault = batches.blobFault();
                if (fault != null) {
                    files.damage().report(fault);
                    throw StoreException.missing(fault.message());
                }
                data.put(ReplicatedEntry.encode(List.of(batches.batch())));
            }
        } catch (StoreException failure) {
            if (row.equals(table.find(index))) {
                throw failure;
            }
        }
        return row.equals(table.find(index)) ? data.flip() : null;
    }

    /** Passes on committed units from an address, all or at least {@code minBytes}, and returns where they end. */
    long readUnits(long from, long to, long minBytes, Consumer<Batch> action) {
        Collection<Batch> inMemory = recent.batchesBetween(from, to);
        if (inMemory != null) {
            inMemory.forEach(action);
            return to;
        }
        try (BatchReader batches = files.read(from, to)) {
            while (batches.next()) {
                Batch batch = batches.batch();
                action.accept(batch);
                if (!batch.continued() && batch.end().address() - from >= minBytes) {
                    return batch.end().address();
                }
            }
        }
        return to;
    }
}
