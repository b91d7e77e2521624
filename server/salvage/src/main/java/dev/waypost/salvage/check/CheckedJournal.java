package dev.waypost.salvage.check;

import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.BatchRange;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.journal.SegmentCursor;
import dev.waypost.store.journal.SyncedAddressFile;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The readable parts of a journal that may be damaged: the ranges of intact batches, and the intact blobs. */
public final class CheckedJournal implements AutoCloseable {
    private static final Pattern FILE_NAME = Pattern.compile("journal-(0\\d{18})\\.(log|packed)");
    private static final int MAX_OPEN_FILES = 64;

    private final Disk disk;
    private final CheckFindings findings;
    private final LongConsumer progress;
    private final NavigableMap<Long, CheckedSegment> segments = new TreeMap<>();
    private final List<BatchRange> intact = new ArrayList<>();
    private final Map<String, DiskFile> openFiles = new HashMap<>();
    private final long syncedAddress;
    private long knownEnd;

    /**
     * Reads every file.
     *
     * @param checkpoint null if it is damaged
     */
    CheckedJournal(Disk disk, @Nullable CheckpointFile checkpoint, CheckFindings findings, LongConsumer progress) {
        this.disk = disk;
        this.findings = findings;
        this.progress = progress;
        readFiles();
        long checkpointed = checkpoint == null ? 0 : checkpoint.position().address();
        syncedAddress = Math.max(checkpointed, SyncedAddressFile.read(disk));
        if (!segments.isEmpty() && segments.lastEntry().getValue() instanceof CheckedUnpackedSegment last) {
            last.cutTornEnd(syncedAddress, findings);
        }
        segments.values().forEach(this::recordRanges);
        knownEnd = Math.max(knownEnd, syncedAddress);
        if (syncedAddress > checkpointed) {
            checkReaches(syncedAddress);
        }
        if (checkpoint != null) {
            checkpoint.neededSegments().forEach(this::checkPresent);
            // Compaction leaves gaps only below the checkpoint.
            segmentsBeforeGaps().stream()
                    .filter(segment -> segment.end() >= checkpointed)
                    .forEach(segment -> findings.fault(
                            Segment.unpacked(segment.end(), segment.end(), 0).fileName(),
                            0,
                            "the file is missing, or the one before it ends too soon"));
        }
    }

    /** For a cluster's node: leaves out the batches that are not known to be committed, which have been verified. */
    void dropUncommitted() {
        if (knownEnd > syncedAddress) {
            findings.note(
                    "The journal's last %d bytes are not counted: this node does not know that they were committed."
                            .formatted(knownEnd - syncedAddress));
            intact.removeIf(range -> range.from() >= syncedAddress);
            intact.replaceAll(range -> range.to() > syncedAddress
                    ? new BatchRange(range.from(), syncedAddress, true, syncedAddress)
                    : range);
            knownEnd = syncedAddress;
        }
    }

    /** The end of the last unit, or of damage that lies beyond it. */
    public long end() {
        return knownEnd;
    }

    /** How far the journal can be replayed from this address on, in whole units and with no fact missing. */
    public long contiguousEnd(long from) {
        long reached = from;
        long unitsEnd = from;
        for (BatchRange range : intact) {
            if (range.from() <= reached && range.to() > reached) {
                reached = range.to();
                unitsEnd = range.unitsEnd() > range.from() ? Math.max(unitsEnd, range.unitsEnd()) : unitsEnd;
            }
        }
        return unitsEnd;
    }

    /** How far back from this address no fact is missing. */
    long contiguousStart(long to) {
        long reached = to;
        for (int i = intact.size() - 1; i >= 0; i--) {
            if (intact.get(i).to() >= reached && intact.get(i).from() < reached) {
                reached = intact.get(i).from();
            }
        }
        return reached;
    }

    /** Reads the facts of the intact batches in a range. */
    public void replay(long from, long to, FactReader reader) {
        for (BatchRange range : intact) {
            if (range.from() < to
                    && range.to() > from
                    && segments.floorEntry(range.from()).getValue() instanceof CheckedUnpackedSegment unpacked) {
                try (SegmentCursor batches = unpacked.openCursor()) {
                    batches.replay(Math.max(from, range.from()), Math.min(to, range.to()), reader, progress);
                }
            }
        }
    }

    /** Visits the intact blobs that lie outside every intact batch, from this address on, in address order. */
    public void forEachOrphanBlob(long fromAddress, Consumer<Extent> action) {
        segments.values().forEach(checked -> checked.forEachOrphanBlob(fromAddress, action));
    }

    /** A blob's content, or null if it is damaged or in no file. */
    public byte @Nullable [] read(Extent blob) {
        Map.Entry<Long, CheckedSegment> floor = segments.floorEntry(blob.address());
        long position = floor == null ? CheckedSegment.ABSENT : floor.getValue().positionOf(blob);
        if (floor == null || position == CheckedSegment.ABSENT) {
            return null;
        }
        String name = floor.getValue().segment().fileName();
        ByteBuffer stored = open(name).read(position, blob.storedBytes());
        progress.accept(blob.storedBytes());
        if (!blob.isIntactIn(stored, 0)) {
            findings.fault(name, position, "a message fails its checksum");
            return null;
        }
        byte[] content = new byte[blob.sizeBytes()];
        stored.get(Extent.CHECKSUM_BYTES, content);
        return content;
    }

    @Override
    public void close() {
        openFiles.values().forEach(DiskFile::close);
        openFiles.clear();
    }

    boolean hasEverySegment() {
        return segments.containsKey(0L)
                && segmentsBeforeGaps().isEmpty()
                && segments.values().stream().allMatch(CheckedUnpackedSegment.class::isInstance);
    }

    static boolean isFileName(String name) {
        return FILE_NAME.matcher(name).matches();
    }

    private void readFiles() {
        // Sorted by name, so that a packed file replaces the unpacked file that a crash left beside it.
        NavigableMap<Long, String> names = new TreeMap<>();
        disk.list().stream()
                .sorted()
                .map(FILE_NAME::matcher)
                .filter(Matcher::matches)
                .forEach(name -> Optional.ofNullable(names.put(Long.parseLong(name.group(1)), name.group()))
                        .ifPresent(this::checkReplaced));
        names.forEach((base, name) -> {
            CheckedSegment checked = name.endsWith(".log")
                    ? new CheckedUnpackedSegment(disk, name, base, findings)
                    : new CheckedPackedSegment(disk, name, base, findings);
            segments.put(base, checked);
            progress.accept(checked.segment().storedBytes());
        });
    }

    /** Recovery reads a replaced file's header before deleting the file, so that header must be intact too. */
    private void checkReplaced(String name) {
        try (DiskFile file = disk.open(name)) {
            StoreException.unlessDamaged(() -> SegmentHeader.read(file), findings::add);
        }
    }

    private void recordRanges(CheckedSegment checked) {
        Segment segment = checked.segment();
        // A segment's existence proves that the journal reached its base, but not that a unit ended there.
        if (segment.base()
                > (intact.isEmpty() ? 0 : intact.get(intact.size() - 1).to())) {
            knownEnd = Math.max(knownEnd, segment.base());
        }
        if (checked instanceof CheckedUnpackedSegment whole) {
            for (BatchRange range : whole.ranges()) {
                if (range.intact()) {
                    intact.add(range);
                    knownEnd = range.unitsEnd() > range.from() ? range.unitsEnd() : knownEnd;
                } else {
                    knownEnd = range.to();
                    findings.fault(
                            segment.fileName(),
                            segment.filePosition(range.from()),
                            "the %d bytes from here hold no intact batch".formatted(range.to() - range.from()));
                }
            }
        }
    }

    private void checkPresent(Segment needed) {
        CheckedSegment checked = segments.get(needed.base());
        if (checked == null) {
            findings.fault(needed.fileName(), 0, "the file is missing, and so is its packed form");
        } else if (checked.segment().end() < needed.end()) {
            findings.fault(
                    needed.fileName(), needed.filePosition(checked.segment().end()), "the file ends too soon");
        }
    }

    private void checkReaches(long address) {
        Segment last = segments.isEmpty()
                ? Segment.unpacked(0, 0, 0)
                : segments.lastEntry().getValue().segment();
        if (last.end() < address) {
            findings.fault(
                    last.fileName(),
                    last.filePosition(last.end()),
                    "the file ends too soon, or the one after it is missing");
        }
    }

    /** The segments that end before the next one begins. */
    private List<Segment> segmentsBeforeGaps() {
        return segments.values().stream()
                .map(CheckedSegment::segment)
                .filter(segment -> {
                    Long next = segments.higherKey(segment.base());
                    return next != null && segment.end() < next;
                })
                .toList();
    }

    private DiskFile open(String name) {
        if (openFiles.size() == MAX_OPEN_FILES && !openFiles.containsKey(name)) {
            close();
        }
        return openFiles.computeIfAbsent(name, disk::open);
    }
}
