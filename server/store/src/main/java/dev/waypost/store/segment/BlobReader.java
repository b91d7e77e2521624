package dev.waypost.store.segment;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads blobs from the journal's files and checks them. A damaged blob is reported, and read from another replica if
 * there is one. It blocks, so any thread but the engine's may use it.
 */
public final class BlobReader {
    /** Reading over a gap this small costs less than another system call. */
    private static final int MAX_GAP_BYTES = 8 << 10;

    private static final int MAX_SPAN_BYTES = 256 << 10;

    private final JournalSegments segments;
    private final DamageLog damage;
    private final Replicas replicas;

    public BlobReader(JournalSegments segments, DamageLog damage, Replicas replicas) {
        this.segments = segments;
        this.damage = damage;
        this.replicas = replicas;
    }

    /** Reads a live blob. Null if it is lost. Throws {@link ReadFailure} if the disk refuses the read. */
    public byte @Nullable [] read(Extent extent) {
        Long2ObjectHashMap<byte[]> contents = new Long2ObjectHashMap<>();
        List<ReadFailure> failures = new ArrayList<>();
        scan(List.of(extent), checkingInto(contents), failures::add);
        fetchLacking(List.of(extent), blob -> true, contents);
        if (contents.isEmpty()) {
            failures.forEach(BlobReader::rethrow);
        }
        return contents.get(extent.address());
    }

    /** The contents of live blobs, by address. A blob that cannot be read intact is left out. */
    public Long2ObjectHashMap<byte[]> readLive(List<Extent> extents) {
        return readAll(extents, blob -> true);
    }

    /** The same for blobs that may have been compacted away. Those are left out too, and no replica is asked. */
    public Long2ObjectHashMap<byte[]> readPresent(List<Extent> extents) {
        return readAll(extents, blob -> damage.contains(segments.fileNameAt(blob.address())));
    }

    /** The same for one blob: null if it is left out. */
    public byte @Nullable [] readIfPresent(Extent extent) {
        return readPresent(List.of(extent)).get(extent.address());
    }

    /** The bytes at a blob's place, unverified, for identifying a damaged message. Empty if there are none. */
    public ByteBuffer readUnchecked(Extent extent) {
        ByteBuffer content = ByteBuffer.allocate(extent.sizeBytes());
        scan(List.of(extent), (blob, stored) -> content.put(stored.position(Extent.CHECKSUM_BYTES)), failure -> {});
        return content.flip();
    }

    /** The blobs that are intact in this store's own files, each with its checksum, by address. */
    public Map<Long, byte[]> readOwnStored(List<Extent> extents) {
        Map<Long, byte[]> intact = new HashMap<>();
        scan(extents, ifIntact((blob, stored) -> intact.put(blob.address(), bytesFrom(stored, 0))), this::report);
        return intact;
    }

    /** Copies live blobs with their stored checksums, so that damage stays recognisable. Throws {@link ReadFailure}. */
    Map<Extent, ByteBuffer> copy(List<Extent> extents) {
        Map<Extent, ByteBuffer> found = new HashMap<>();
        scan(
                extents,
                (blob, stored) -> found.put(blob.extent(), stored),
                replicas.exist() ? this::report : BlobReader::rethrow);
        if (replicas.exist()) {
            found.putAll(replicas.fetchBlobs(extents.stream()
                    .filter(blob -> !found.containsKey(blob) || !blob.isIntactIn(found.get(blob), 0))
                    .toList()));
            // The blob may be intact behind a damaged table, and be the only copy.
            extents.stream()
                    .filter(blob -> !found.containsKey(blob))
                    .forEach(blob -> rethrow(new ReadFailure(notFound(blob))));
        }
        return found;
    }

    private Long2ObjectHashMap<byte[]> readAll(List<Extent> extents, Predicate<Extent> isWorthFetching) {
        Long2ObjectHashMap<byte[]> contents = new Long2ObjectHashMap<>();
        scan(extents, checkingInto(contents), this::report);
        fetchLacking(extents, isWorthFetching, contents);
        return contents;
    }

    private void fetchLacking(
            List<Extent> extents, Predicate<Extent> isWorthFetching, Long2ObjectHashMap<byte[]> contents) {
        if (contents.size() < extents.size() && replicas.exist()) {
            List<Extent> lacking = extents.stream()
                    .filter(blob -> !contents.containsKey(blob.address()))
                    .filter(isWorthFetching)
                    .toList();
            replicas.fetchBlobs(lacking).forEach((blob, stored) -> {
                contents.put(blob.address(), bytesFrom(stored, Extent.CHECKSUM_BYTES));
                // Nothing has been reported yet if a damaged row of a packed segment hides the blob.
                damage.report(notFound(blob));
            });
        }
    }

    private FileFault notFound(Extent blob) {
        return new FileFault(segments.fileNameAt(blob.address()), 0, "message " + blob.address() + " cannot be read");
    }

    private BiConsumer<Located, ByteBuffer> checkingInto(Long2ObjectHashMap<byte[]> contents) {
        return ifIntact((blob, stored) -> contents.put(blob.address(), bytesFrom(stored, Extent.CHECKSUM_BYTES)));
    }

    private BiConsumer<Located, ByteBuffer> ifIntact(BiConsumer<Extent, ByteBuffer> target) {
        return (blob, stored) -> {
            if (blob.extent().isIntactIn(stored, 0)) {
                target.accept(blob.extent(), stored);
            } else {
                damage.report(new FileFault(blob.file().name(), blob.position(), "a message fails its checksum"));
            }
        };
    }

    private static byte[] bytesFrom(ByteBuffer stored, int start) {
        byte[] bytes = new byte[stored.limit() - start];
        stored.get(start, bytes);
        return bytes;
    }

    private void scan(List<Extent> extents, BiConsumer<Located, ByteBuffer> visitor, Consumer<ReadFailure> failures) {
        for (int first = 0; first < extents.size(); ) {
            int end = first + 1;
            long address = extents.get(first).address();
            try (OpenSegment segment = segments.open(address)) {
                if (segment != null) {
                    while (end < extents.size()
                            && segment.covers(extents.get(end).address())) {
                        end++;
                    }
                    for (List<Located> span : spans(segment, extents.subList(first, end))) {
                        readSpan(span, visitor, failures);
                    }
                }
            } catch (StoreException failed) {
                handle(failed, segments.fileNameAt(address), 0, failures);
            }
            first = end;
        }
    }

    private List<List<Located>> spans(OpenSegment segment, List<Extent> extents) {
        List<List<Located>> spans = new ArrayList<>();
        for (Extent extent : extents) {
            Located blob = new Located(extent, segment.file(), segment.positionOf(extent.address(), damage));
            if (blob.position() != OpenSegment.ABSENT) {
                if (spans.isEmpty() || !continues(spans.get(spans.size() - 1), blob)) {
                    spans.add(new ArrayList<>());
                }
                spans.get(spans.size() - 1).add(blob);
            }
        }
        return spans;
    }

    private static boolean continues(List<Located> span, Located blob) {
        long gap = blob.position() - span.get(span.size() - 1).end();
        return gap >= 0 && gap <= MAX_GAP_BYTES && blob.end() - span.get(0).position() <= MAX_SPAN_BYTES;
    }

    private void readSpan(List<Located> span, BiConsumer<Located, ByteBuffer> visitor, Consumer<ReadFailure> failures) {
        DiskFile file = span.get(0).file();
        long start = span.get(0).position();
        ByteBuffer stored;
        try {
            stored = file.read(start, (int) (span.get(span.size() - 1).end() - start));
        } catch (StoreException failed) {
            if (span.size() == 1) {
                handle(failed, file.name(), start, failures);
            } else {
                // One bad sector must not cost the whole span.
                span.forEach(blob -> readSpan(List.of(blob), visitor, failures));
            }
            return;
        }
        for (Located blob : span) {
            visitor.accept(
                    blob,
                    stored.slice((int) (blob.position() - start), blob.extent().storedBytes()));
        }
    }

    private void handle(StoreException failed, String file, long position, Consumer<ReadFailure> failures) {
        FileFault fault = failed.fault();
        if (fault != null) {
            damage.report(fault);
        } else {
            failures.accept(new ReadFailure(new FileFault(file, position, String.valueOf(failed.getMessage()))));
        }
    }

    private void report(ReadFailure failure) {
        damage.report(failure.fault());
    }

    private static void rethrow(ReadFailure failure) {
        throw failure;
    }

    private record Located(Extent extent, DiskFile file, long position) {
        long end() {
            return position + extent.storedBytes();
        }
    }
}
