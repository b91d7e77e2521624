package dev.waypost.salvage.check;

import dev.waypost.engine.storage.PageRepairFactReader;
import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.index.IndexPager;
import dev.waypost.store.index.PageRepair;
import dev.waypost.store.index.PageSalvage;
import dev.waypost.store.journal.FactReader;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A data folder that may be damaged, opened read-only. Opening it checks the checkpoint and every journal file. */
public final class CheckedFolder implements AutoCloseable {
    private final CheckFindings findings = new CheckFindings();
    private final Disk disk;
    private final @Nullable CheckpointFile checkpoint;
    private final CheckedJournal journal;

    /** The progress is told how many more bytes have been read. */
    public CheckedFolder(Disk folder, LongConsumer progress) {
        disk = new ZeroFillingDisk(folder, findings);
        List<String> copies = Stream.of(CheckpointFile.NAME, CheckpointFile.SPARE_NAME)
                .filter(disk.list()::contains)
                .toList();
        if (copies.isEmpty() && disk.list().stream().noneMatch(CheckedJournal::isFileName)) {
            throw new StoreException(folder + " is no data folder: it has neither a checkpoint nor a journal");
        }
        checkpoint = firstIntact(copies);
        journal = new CheckedJournal(disk, checkpoint, findings, progress);
        if (copies.isEmpty() && journal.hasEverySegment()) {
            findings.note("There is no checkpoint. The broker will rebuild its state from the journal.");
        } else if (!copies.contains(CheckpointFile.NAME)) {
            findings.fault(CheckpointFile.NAME, 0, "the file is missing");
        }
    }

    /** For the folder of a cluster's node, whose journal may end with batches that never commit. */
    public CheckedFolder committedOnly() {
        journal.dropUncommitted();
        return this;
    }

    public CheckFindings findings() {
        return findings;
    }

    public CheckedJournal journal() {
        return journal;
    }

    /** Where replay continues after {@link #restoreCheckpoint}: at the journal's start if no checkpoint is intact. */
    public long checkpointAddress() {
        return checkpoint == null ? 0 : checkpoint.position().address();
    }

    /**
     * Replays the checkpoint's facts into a state that uses another store's pages. The indexes are checked as they are
     * copied there, and repaired from the journal where possible.
     */
    public void restoreCheckpoint(FactReader state, IndexPager pager) {
        if (checkpoint != null) {
            try (PageSalvage rescue = new PageSalvage(disk, pager, findings::add)) {
                checkpoint.replay(state);
                long end = checkpointAddress();
                long lastGap = journal.contiguousStart(end);
                PageRepair repair = rescue.repair();
                if (!repair.isDone()) {
                    repair.repairByOffset(appends -> journal.replay(0, lastGap, new PageRepairFactReader(appends)));
                    repair.repairCountingBack(
                            appends -> journal.replay(lastGap, end, new PageRepairFactReader(appends)));
                }
            }
        }
    }

    @Override
    public void close() {
        journal.close();
    }

    private @Nullable CheckpointFile firstIntact(List<String> copies) {
        CheckpointFile first = null;
        for (String name : copies) {
            CheckpointFile copy = StoreException.unlessDamaged(() -> CheckpointFile.read(disk, name), findings::add);
            first = first == null ? copy : first;
        }
        return first;
    }
}
