package dev.waypost.store.checkpoint;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.Fault;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.journal.Position;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.Segments;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The one checkpoint of a data folder: a journal position, the segments needed below it, and the state at it. */
public final class CheckpointFile {
    public static final String NAME = "checkpoint";
    /** A second copy, for when the first is damaged: after compaction, nothing else holds the users and the topology. */
    public static final String SPARE_NAME = "checkpoint.spare";

    private final Position position;
    private final List<Range> neededSegments;
    private final byte[] facts;

    private CheckpointFile(Position position, List<Range> neededSegments, byte[] facts) {
        this.position = position;
        this.neededSegments = neededSegments;
        this.facts = facts;
    }

    /** A folder without a checkpoint reads as one with the empty state at the journal's start. */
    public static CheckpointFile read(Disk disk) {
        return disk.list().contains(NAME)
                ? read(disk, NAME)
                : new CheckpointFile(Position.START, List.of(), new byte[0]);
    }

    /** The spare serves as well: nothing that it needs is given up until both have been replaced. */
    public static CheckpointFile readOrSpare(Disk disk, DamageLog damage) {
        CheckpointFile checkpoint = disk.list().contains(SPARE_NAME)
                ? StoreException.unlessDamaged(() -> read(disk), damage::report)
                : read(disk);
        return checkpoint != null ? checkpoint : read(disk, SPARE_NAME);
    }

    public static CheckpointFile read(Disk disk, String name) {
        try (DiskFile file = disk.open(name)) {
            long[] header = FileFormat.CHECKPOINT.readHeader(file);
            Position position = new Position(header[0], header[1]);
            byte[] body = file.read(FileFormat.HEADER_BYTES, Math.toIntExact(header[2]))
                    .array();
            if (header[3] != Checksum.of(position.address(), List.of(body))) {
                throw StoreException.damaged(file, FileFormat.HEADER_BYTES, "its content fails the checksum");
            }
            Decoder in = new Decoder(body);
            return new CheckpointFile(
                    position, in.list(range -> new Range(range.number(), range.number())), in.bytes());
        }
    }

    /** For a journal that is to begin with this segment, and not at address 0. */
    public static void writeEmpty(Disk disk, Segment first) {
        Position position = new Position(first.base(), 0);
        install(disk, NAME, position, body(position, List.of(first), List.of()));
    }

    static void write(Disk disk, Position position, List<Segment> needed, Snapshot snapshot) {
        List<byte[]> body = body(position, needed, snapshot.encodeSoFar().pieces());
        install(disk, NAME, position, body);
        install(disk, SPARE_NAME, position, body);
    }

    private static List<byte[]> body(Position position, List<Segment> needed, List<byte[]> facts) {
        Encoder head = new Encoder()
                .list(
                        needed,
                        (segment, out) ->
                                out.number(segment.base()).number(Math.min(segment.end(), position.address())))
                .number(sizeOf(facts));
        return Stream.concat(Stream.of(head.toByteArray()), facts.stream()).toList();
    }

    private static long sizeOf(List<byte[]> pieces) {
        return pieces.stream().mapToLong(piece -> piece.length).sum();
    }

    private static void install(Disk disk, String name, Position position, List<byte[]> body) {
        disk.install(name, file -> {
            FileFormat.CHECKPOINT.writeHeader(
                    file,
                    position.address(),
                    position.batchNumber(),
                    sizeOf(body),
                    Checksum.of(position.address(), body));
            long at = FileFormat.HEADER_BYTES;
            for (byte[] piece : body) {
                file.write(at, ByteBuffer.wrap(piece));
                at += piece.length;
            }
        });
    }

    public Position position() {
        return position;
    }

    public void replay(FactReader reader) {
        reader.readAll(new Decoder(facts));
    }

    /** The segments that must exist, whole or packed, each with the address that it must reach. */
    public List<Segment> neededSegments() {
        Range last = neededSegments.isEmpty() ? null : neededSegments.get(neededSegments.size() - 1);
        return neededSegments.stream()
                .map(range -> Segment.whole(range.base(), range.equals(last) ? position.address() : range.end(), 0))
                .toList();
    }

    /** The base of the segment in which replay begins. */
    public long replayedBase() {
        return neededSegments.isEmpty()
                ? 0
                : neededSegments.get(neededSegments.size() - 1).base();
    }

    /** Fails if the segment in which replay begins is missing or short. An older one costs only its messages. */
    public void requireSegments(Disk disk, Segments segments, DamageLog damage) {
        Map<Long, Segment> found = segments.all().stream().collect(Collectors.toMap(Segment::base, segment -> segment));
        for (Range range : neededSegments) {
            Segment segment = found.get(range.base());
            if (segment == null || segment.end() < range.end()) {
                Fault fault = segment == null
                        ? new Fault(Segment.whole(range.base(), range.end(), 0).fileName(), 0, "the file is missing")
                        : new Fault(segment.fileName(), segment.filePosition(segment.end()), "the file ends too soon");
                if (range.base() == replayedBase()) {
                    throw new StoreException(
                            segment == null ? fault.file() + " is missing from " + disk : fault.sentence());
                }
                damage.report(fault);
            }
        }
    }

    private record Range(long base, long end) {}
}
