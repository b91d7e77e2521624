package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.index.Entry;
import org.jspecify.annotations.Nullable;

/**
 * The queue and the message that a {@link MessageFacts fact} is about. Such facts are most of a journal,
 * and reading only these fields is several times quicker than decoding the whole fact.
 *
 * @param cause null if the fact is an enqueue
 */
public record Gist(long queueId, long address, @Nullable Cause cause) {
    private static final int PRIORITY_AND_OFFSET = 2;
    private static final int FAILURES_MARKS_AND_STANDING = 3;

    public static Gist ofEnqueued(Decoder in) {
        return new Gist(in.number(), in.skipNumbers(PRIORITY_AND_OFFSET).number(), null);
    }

    public static Gist ofMoved(Decoder in) {
        return new Gist(
                in.number(),
                Entry.readAddress(in.skipNumbers(PRIORITY_AND_OFFSET)),
                Cause.read(in.skipNumbers(FAILURES_MARKS_AND_STANDING)));
    }
}
