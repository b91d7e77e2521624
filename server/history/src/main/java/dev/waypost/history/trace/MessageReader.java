package dev.waypost.history.trace;

import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads messages and actors from the journal. Blobs that have been compacted away are skipped. */
public final class MessageReader {
    private static final int BYTES_PER_READ = 1 << 20;
    private static final int BLOBS_PER_READ = 256;

    private final List<BlobReader> byShard;

    MessageReader(List<BlobReader> byShard) {
        this.byShard = byShard;
    }

    public @Nullable StoredMessage read(Extent blob) {
        byte[] bytes = readIfPresent(blob);
        return bytes == null ? null : new StoredMessage(blob, Message.ofStored(bytes));
    }

    /** Reads a blob that is known to be live, and fails if it is damaged. */
    public byte[] require(Extent blob) {
        byte[] bytes = readerOf(blob).read(blob);
        if (bytes == null) {
            throw ReplyCode.INTERNAL_ERROR.because("the journal is damaged at address " + blob.address());
        }
        return bytes;
    }

    /** Reads each item's message, a few at a time, while the visitor returns true. */
    public <T> boolean forEach(List<T> items, Function<T, Extent> blobOf, BiPredicate<T, StoredMessage> visitor) {
        for (int first = 0, end = 0; first < items.size(); first = end) {
            for (int bytes = 0; end < items.size() && bytes < BYTES_PER_READ && end - first < BLOBS_PER_READ; end++) {
                bytes += blobOf.apply(items.get(end)).sizeBytes();
            }
            List<T> group = items.subList(first, end);
            Map<Long, byte[]> read = new HashMap<>();
            group.stream()
                    .map(blobOf)
                    .distinct()
                    .sorted(Comparator.comparingLong(Extent::address))
                    .collect(Collectors.groupingBy(this::readerOf))
                    .forEach((reader, blobs) -> read.putAll(reader.readPresent(blobs)));
            for (T item : group) {
                Extent blob = blobOf.apply(item);
                byte[] bytes = read.get(blob.address());
                if (bytes != null && !visitor.test(item, new StoredMessage(blob, Message.ofStored(bytes)))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The body's parts, read lazily. The stream ends early at a part that has left the journal. */
    public Stream<byte[]> body(Message message) {
        if (!message.isSplit()) {
            return Stream.of(WireStrings.copy(message.inlineBody()));
        }
        return message.annotations().parts().stream().map(this::readIfPresent).takeWhile(Objects::nonNull);
    }

    public @Nullable Actor actor(Extent blob) {
        byte[] bytes = blob.equals(Actor.BROKER) ? null : readIfPresent(blob);
        return bytes == null ? null : Actor.ofStored(bytes);
    }

    private byte @Nullable [] readIfPresent(Extent blob) {
        return readerOf(blob).readIfPresent(blob);
    }

    private BlobReader readerOf(Extent blob) {
        return byShard.get(Shards.ofAddress(blob.address()));
    }
}
