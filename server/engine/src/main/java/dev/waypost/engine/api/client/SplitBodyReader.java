package dev.waypost.engine.api.client;

import dev.waypost.engine.api.message.Message;
import dev.waypost.store.Store;
import dev.waypost.store.segment.Extent;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;

/** Lets a peer read a split message's body from the journal at its own pace, away from the engine's thread. */
public interface SplitBodyReader {
    /**
     * Reads parts, and passes them to the callback on another thread. The parts stay live until the peer reports the
     * body as sent, or disconnects; only after that, or if one is damaged, can some be missing.
     */
    void read(List<Extent> parts, Consumer<List<byte[]>> then);

    static SplitBodyReader of(Store store) {
        return (parts, then) -> store.executors().reads().execute(() -> {
            Long2ObjectHashMap<byte[]> contents = store.blobs().readLive(parts);
            then.accept(parts.stream()
                    .map(part -> contents.get(part.address()))
                    .filter(Objects::nonNull)
                    .toList());
        });
    }

    /** Reads a message's parts from {@code first} up to {@code end}. */
    default void read(Message message, int first, int end, Consumer<List<byte[]>> then) {
        read(message.annotations().parts().subList(first, end), then);
    }
}
