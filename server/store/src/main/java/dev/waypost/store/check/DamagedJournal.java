package dev.waypost.store.check;

import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.BatchRun;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.journal.SegmentAudit;
import dev.waypost.store.journal.SyncedMark;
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
public final class DamagedJournal implements AutoCloseable {
    private static final Pattern FILE_NAME = Pattern.compile("journal-(0\\d{18})\\.(log|packed)");
    private static final int MAX_OPEN_FILES = 64;

    private final Disk disk;
    private final Findings findings;
    private final LongConsumer progress;
    private final NavigableMap<Long, Piece> pieces = new TreeMap<>();
    private final List<BatchRun> intact = new ArrayList<>();
    private final Map<String, DiskFile> openFiles = new HashMap<>();
    private long knownEnd;

    /**
     * Reads every file.
     *
     * @param checkpoint null if it is damaged
     */
    DamagedJournal(Disk disk, @Nullable CheckpointFile checkpoint, Findings findings, LongConsumer progress) {
        this.disk = disk;
        this.findings = findings;
        this.progress = progress;
        readFiles();
        long checkpointed = checkpoint == null ? 0 : checkpoint.position().address();
        long synced = Math.max(checkpointed, SyncedMark.read(disk));
        if (!pieces.isEmpty() && pieces.lastEntry().getValue() instanceof WholePiece last) {
            last.cutTornEnd(synced, findings);
        }
        pieces.values().forEach(this::sortRuns);
        knownEnd = Math.max(knownEnd, synced);
        if (synced > checkpointed) {
            requireEnd(synced);
        }
        if (checkpoint != null) {
            checkpoint.neededSegments().forEach(this::require);
            // Compaction leaves gaps only below the checkpoint.
            beforeGaps().stream()
                    .filter(segment -> segment.end() >= checkpointed)
                    .forEach(segment -> findings.fault(
                            Segment.whole(segment.end(), segment.end(), 0).fileName(),
                            0,
                            "the file is missing, or the one before it ends too soon"));
        }
    }

    /** The end of the last unit, or of damage that lies beyond it. */
    public long end() {
        return knownEnd;
    }

    /** How far the journal can be replayed from this address on, in whole units and with no fact missing. */
    public long unbrokenEnd(long from) {
        long reached = from;
        long unitsEnd = from;
        for (BatchRun run : intact) {
            if (run.from() <= reached && run.to() > reached) {
                reached = run.to();
                unitsEnd = run.unitsEnd() > run.from() ? Math.max(unitsEnd, run.unitsEnd()) : unitsEnd;
            }
        }
        return unitsEnd;
    }

    /** How far back from this address no fact is missing. */
    public long unbrokenStart(long to) {
        long reached = to;
        for (int i = intact.size() - 1; i >= 0; i--) {
            if (intact.get(i).to() >= reached && intact.get(i).from() < reached) {
                reached = intact.get(i).from();
            }
        }
        return reached;
    }

    /** How many bytes from this address on are in no intact batch. */
    public long missingBytes(long from) {
        return knownEnd
                - from
                - intact.stream()
                        .mapToLong(run -> Math.max(0, Math.min(run.to(), knownEnd) - Math.max(run.from(), from)))
                        .sum();
    }

    /** Reads the facts of the intact batches in a range. */
    public void replay(long from, long to, FactReader reader) {
        for (BatchRun run : intact) {
            if (run.from() < to
                    && run.to() > from
                    && pieces.floorEntry(run.from()).getValue() instanceof WholePiece piece) {
                try (SegmentAudit audit = piece.audit()) {
                    audit.replay(Math.max(from, run.from()), Math.min(to, run.to()), reader, progress);
                }
            }
        }
    }

    /** Visits the intact blobs that lie outside every intact batch, from this address on, in address order. */
    public void forEachLooseBlob(long fromAddress, Consumer<Extent> action) {
        pieces.values().forEach(piece -> piece.forEachLooseBlob(fromAddress, action));
    }

    /** A blob's content, or null if it is damaged or in no file. */
    public byte @Nullable [] read(Extent blob) {
        Map.Entry<Long, Piece> floor = pieces.floorEntry(blob.address());
        long position = floor == null ? Piece.NOWHERE : floor.getValue().positionOf(blob);
        if (floor == null || position == Piece.NOWHERE) {
            return null;
        }
        String name = floor.getValue().segment().fileName();
        ByteBuffer stored = open(name).read(position, blob.storedBytes());
        progress.accept(blob.storedBytes());
        if (!Piece.holds(stored, 0, blob)) {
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
        return pieces.containsKey(0L)
                && beforeGaps().isEmpty()
                && pieces.values().stream().allMatch(WholePiece.class::isInstance);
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
            Piece piece = name.endsWith(".log")
                    ? new WholePiece(disk, name, base, findings)
                    : new PackedPiece(disk, name, base, findings);
            pieces.put(base, piece);
            progress.accept(piece.segment().heldBytes());
        });
    }

    /** Recovery reads a replaced file's header before deleting the file, so that header must be intact too. */
    private void checkReplaced(String name) {
        try (DiskFile file = disk.open(name)) {
            StoreException.unlessDamaged(() -> SegmentHeader.read(file), findings::add);
        }
    }

    private void sortRuns(Piece piece) {
        Segment segment = piece.segment();
        // A segment's existence proves that the journal reached its base, but not that a unit ended there.
        if (segment.base()
                > (intact.isEmpty() ? 0 : intact.get(intact.size() - 1).to())) {
            knownEnd = Math.max(knownEnd, segment.base());
        }
        if (piece instanceof WholePiece whole) {
            for (BatchRun run : whole.runs()) {
                if (run.intact()) {
                    intact.add(run);
                    knownEnd = run.unitsEnd() > run.from() ? run.unitsEnd() : knownEnd;
                } else {
                    knownEnd = run.to();
                    findings.fault(
                            segment.fileName(),
                            segment.filePosition(run.from()),
                            "the %d bytes from here hold no intact batch".formatted(run.to() - run.from()));
                }
            }
        }
    }

    private void require(Segment needed) {
        Piece piece = pieces.get(needed.base());
        if (piece == null) {
            findings.fault(needed.fileName(), 0, "the file is missing, and so is its packed form");
        } else if (piece.segment().end() < needed.end()) {
            findings.fault(
                    needed.fileName(), needed.filePosition(piece.segment().end()), "the file ends too soon");
        }
    }

    private void requireEnd(long address) {
        Segment last = pieces.isEmpty()
                ? Segment.whole(0, 0, 0)
                : pieces.lastEntry().getValue().segment();
        if (last.end() < address) {
            findings.fault(
                    last.fileName(),
                    last.filePosition(last.end()),
                    "the file ends too soon, or the one after it is missing");
        }
    }

    /** The segments that end before the next one begins. */
    private List<Segment> beforeGaps() {
        return pieces.values().stream()
                .map(Piece::segment)
                .filter(segment -> {
                    Long next = pieces.higherKey(segment.base());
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
