package dev.waypost.store.checkpoint;

import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.journal.JournalPosition;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Segment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * The checkpoint file: a journal position, the segments needed below it, and the state at that position.
 *
 * @param facts passes the state to a reader. It reads the file again, which must not have been replaced
 */
public record CheckpointFile(JournalPosition position, List<Segment> listedSegments, Consumer<FactReader> facts) {
    public static final String NAME = "checkpoint";
    /** A second copy, in case the first is damaged: after compaction, nothing else holds the users and topology. */
    public static final String SPARE_NAME = "checkpoint.spare";

    /** A folder without a checkpoint reads as one with the empty state at the journal's start. */
    public static CheckpointFile read(Disk disk) {
        return disk.list().contains(NAME)
                ? read(disk, NAME)
                : new CheckpointFile(JournalPosition.START, List.of(), reader -> {});
    }

    /** Falls back on the spare copy. Nothing that the spare needs is deleted until both copies are replaced. */
    public static CheckpointFile readOrSpare(Disk disk, DamageLog damage) {
        if (!disk.list().contains(SPARE_NAME)) {
            return read(disk);
        }
        List<FileFault> faults = new ArrayList<>();
        CheckpointFile checkpoint = StoreException.unlessDamaged(() -> read(disk), faults::add);
        CheckpointFile intact = checkpoint != null ? checkpoint : read(disk, SPARE_NAME);
        // Reported only after the spare has been read, so that a start that fails logs a single line.
        faults.forEach(damage::report);
        return intact;
    }

    public static CheckpointFile read(Disk disk, String name) {
        try (DiskFile file = disk.open(name)) {
            long[] header = FileFormat.CHECKPOINT.readHeader(file);
            JournalPosition position = new JournalPosition(header[0], header[1]);
            long end = FileFormat.HEADER_BYTES + header[2];
            CRC32C crc = new CRC32C();
            file.forEachChunk(FileFormat.HEADER_BYTES, header[2], crc::update);
            if (header[3] != Checksum.of(position.address(), crc)) {
                throw StoreException.damaged(file, FileFormat.HEADER_BYTES, "its content fails the checksum");
            }
            CheckpointBodyReader body = new CheckpointBodyReader(file, FileFormat.HEADER_BYTES, end);
            List<Segment> needed = new ArrayList<>();
            for (long left = body.number(); left > 0; left--) {
                needed.add(Segment.unpacked(body.number(), body.number(), 0));
            }
            long factsStart = end - body.number();
            return new CheckpointFile(position, needed, reader -> replay(disk, name, factsStart, end, reader));
        }
    }

    private static void replay(Disk disk, String name, long start, long end, FactReader reader) {
        try (DiskFile file = disk.open(name)) {
            for (CheckpointBodyReader facts = new CheckpointBodyReader(file, start, end); facts.hasMore(); ) {
                reader.read(Math.toIntExact(facts.number()), facts.nested());
            }
        }
    }

    /** For a journal that is to begin with this segment, and not at address 0. */
    public static void writeEmpty(Disk disk, Segment first) {
        JournalPosition position = new JournalPosition(first.base(), 0);
        EncodedFacts none = new EncodedFacts();
        writeCopy(disk, NAME, position, encodePreamble(position, List.of(first), none), none);
    }

    static void write(Disk disk, JournalPosition position, List<Segment> needed, Snapshot snapshot) {
        EncodedFacts facts = snapshot.encodeSoFar();
        byte[] preamble = encodePreamble(position, needed, facts);
        writeCopy(disk, NAME, position, preamble, facts);
        writeCopy(disk, SPARE_NAME, position, preamble, facts);
    }

    /** The part of the body that comes before the facts. */
    private static byte[] encodePreamble(JournalPosition position, List<Segment> needed, EncodedFacts facts) {
        return new Encoder()
                .list(
                        needed,
                        (segment, out) ->
                                out.number(segment.base()).number(Math.min(segment.end(), position.address())))
                .number(facts.sizeBytes())
                .toByteArray();
    }

    private static void writeCopy(
            Disk disk, String name, JournalPosition position, byte[] preamble, EncodedFacts facts) {
        disk.writeAtomically(name, file -> {
            CRC32C crc = new CRC32C();
            Consumer<byte[]> append = chunk -> {
                crc.update(chunk);
                file.write(Math.max(FileFormat.HEADER_BYTES, file.size()), ByteBuffer.wrap(chunk));
            };
            append.accept(preamble);
            facts.forEachChunk(append);
            FileFormat.CHECKPOINT.writeHeader(
                    file,
                    position.address(),
                    position.batchNumber(),
                    file.size() - FileFormat.HEADER_BYTES,
                    Checksum.of(position.address(), crc));
        });
    }

    public void replay(FactReader reader) {
        facts.accept(reader);
    }

    /** The segments that must exist, packed or not, each with the address that it must reach. */
    public List<Segment> neededSegments() {
        return listedSegments.stream()
                .map(listed -> listed.base() == replayedBase()
                        ? Segment.unpacked(listed.base(), position.address(), 0)
                        : listed)
                .toList();
    }

    /** The base of the segment in which replay begins. */
    public long replayedBase() {
        return listedSegments.isEmpty()
                ? 0
                : listedSegments.get(listedSegments.size() - 1).base();
    }

    /** For a store that can repair them: keeps the older segments listed, whatever has become of their files. */
    public void expectOlderSegments(JournalSegments segments) {
        listedSegments.stream()
                .filter(listed -> listed.base() < replayedBase())
                .forEach(listed -> segments.expect(listed.base(), listed.end()));
    }

    /** Fails if the segment in which replay begins is missing or short. An older segment costs only its messages. */
    public void requireSegments(Disk disk, JournalSegments segments, DamageLog damage) {
        Map<Long, Segment> found = segments.all().stream().collect(Collectors.toMap(Segment::base, segment -> segment));
        for (Segment needed : listedSegments) {
            Segment segment = found.get(needed.base());
            if (segment == null || segment.end() < needed.end()) {
                FileFault fault = segment == null
                        ? new FileFault(needed.fileName(), 0, "the file is missing")
                        : new FileFault(
                                segment.fileName(), segment.filePosition(segment.end()), "the file ends too soon");
                if (needed.base() == replayedBase()) {
                    throw StoreException.missing(
                            segment == null ? fault.file() + " is missing from " + disk : fault.message());
                }
                damage.report(fault);
            }
        }
    }
}
