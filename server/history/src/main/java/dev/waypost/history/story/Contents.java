package dev.waypost.history.story;

import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads messages and parties from the journal. Blobs that have been compacted away are skipped. */
public final class Contents {
    private static final int BYTES_PER_READ = 1 << 20;
    private static final int BLOBS_PER_READ = 256;

    private final BlobReader blobs;

    Contents(BlobReader blobs) {
        this.blobs = blobs;
    }

    public @Nullable Stored read(Extent blob) {
        byte[] bytes = blobs.readPresent(List.of(blob)).get(blob.address());
        return bytes == null ? null : new Stored(blob, Message.ofStored(bytes));
    }

    /** Reads a blob that is known to be live, and fails if it is damaged. */
    public byte[] require(Extent blob) {
        byte[] bytes = blobs.read(blob);
        if (bytes == null) {
            throw ReplyCode.INTERNAL_ERROR.because("the journal is damaged at address " + blob.address());
        }
        return bytes;
    }

    /** Reads each item's message, a few at a time, while the visitor returns true. */
    public <T> boolean forEach(List<T> things, Function<T, Extent> blobOf, BiPredicate<T, Stored> visitor) {
        for (int first = 0, end = 0; first < things.size(); first = end) {
            for (int bytes = 0; end < things.size() && bytes < BYTES_PER_READ && end - first < BLOBS_PER_READ; end++) {
                bytes += blobOf.apply(things.get(end)).sizeBytes();
            }
            List<T> few = things.subList(first, end);
            Map<Long, byte[]> read = blobs.readPresent(few.stream()
                    .map(blobOf)
                    .distinct()
                    .sorted(Comparator.comparingLong(Extent::address))
                    .toList());
            for (T thing : few) {
                Extent blob = blobOf.apply(thing);
                byte[] bytes = read.get(blob.address());
                if (bytes != null && !visitor.test(thing, new Stored(blob, Message.ofStored(bytes)))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The body's parts, read lazily. The stream ends early at a part that has left the journal. */
    public Stream<byte[]> body(Message message) {
        if (!message.isSplit()) {
            return Stream.of(Wire.copy(message.inlineBody()));
        }
        return message.notes().parts().stream()
                .map(part -> blobs.readPresent(List.of(part)).get(part.address()))
                .takeWhile(Objects::nonNull);
    }

    public @Nullable Party party(Extent blob) {
        byte[] bytes = blob.equals(Party.NOBODY)
                ? null
                : blobs.readPresent(List.of(blob)).get(blob.address());
        return bytes == null ? null : Party.ofStored(bytes);
    }
}
