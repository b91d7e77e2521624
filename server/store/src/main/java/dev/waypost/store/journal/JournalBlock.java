package dev.waypost.store.journal;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.Segment;
import java.nio.ByteBuffer;

/**
 * About 64 KiB of the journal's items, with a checksum of its own, so that history can read it alone. It may begin and
 * end within a batch.
 *
 * @param continuedBytes how many of its first bytes belong to a batch that began before it
 * @param startMillis the time of its first batch
 */
public record JournalBlock(
        long start,
        int sizeBytes,
        int continuedBytes,
        long startMillis,
        long earliestMillis,
        long latestMillis,
        int checksum) {
    public static JournalBlock read(Decoder in) {
        return new JournalBlock(
                in.number(),
                in.smallNumber(),
                in.smallNumber(),
                in.number(),
                in.number(),
                in.number(),
                in.smallNumber());
    }

    public void writeTo(Encoder out) {
        out.number(start).number(sizeBytes).number(continuedBytes);
        out.number(startMillis).number(earliestMillis).number(latestMillis).number(checksum);
    }

    public long end() {
        return start + sizeBytes;
    }

    /** Reads its facts from its segment. */
    public void readFacts(Disk disk, Segment segment, TimedFactReader reader) {
        ByteBuffer bytes = ByteBuffer.allocate(sizeBytes);
        try (DiskFile file = disk.open(segment.fileName())) {
            file.read(segment.filePosition(start), bytes);
            if (Checksum.of(0, bytes.flip().duplicate()) != checksum) {
                throw StoreException.damaged(
                        file, segment.filePosition(start), "a stretch of history fails its checksum");
            }
        }
        long millis = startMillis;
        int batchEnd = continuedBytes;
        for (int at = 0; at < sizeBytes; ) {
            if (at == batchEnd) {
                BatchHeader header = requireNonNull(BatchHeader.peek(bytes, at));
                millis = header.timeMillis();
                batchEnd = at + header.storedBytes();
                at += BatchHeader.BYTES;
            } else {
                Decoder item = new Decoder(bytes.array(), at, sizeBytes - at);
                reader.at(start + at, millis).readItem(item);
                at = item.position();
            }
        }
    }

    public interface TimedFactReader {
        void read(long address, long atMillis, int kind, Decoder fact);

        private FactReader at(long address, long atMillis) {
            return (kind, fact) -> read(address, atMillis, kind, fact);
        }
    }
}
