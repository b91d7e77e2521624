package dev.waypost.engine.api.client;

import dev.waypost.engine.api.message.Message;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;

/** Lets a peer read a split message's body from the journal at its own pace, away from the engine's thread. */
public final class SplitBodyReader {
    private final BlobReader blobs;
    private final Executor reads;

    public SplitBodyReader(BlobReader blobs, Executor reads) {
        this.blobs = blobs;
        this.reads = reads;
    }

    /**
     * Reads the parts from {@code first} up to {@code end}, and passes them to the callback on a read thread. The parts
     * stay live until the peer reports the body as sent, or disconnects; only after that can some be missing.
     */
    public void read(Message message, int first, int end, Consumer<List<byte[]>> then) {
        List<Extent> parts = message.annotations().parts().subList(first, end);
        reads.execute(() -> {
            Long2ObjectHashMap<byte[]> contents = blobs.readLive(parts);
            then.accept(parts.stream()
                    .map(part -> contents.get(part.address()))
                    .filter(Objects::nonNull)
                    .toList());
        });
    }
}
