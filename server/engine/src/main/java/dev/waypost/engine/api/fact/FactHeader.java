package dev.waypost.engine.api.fact;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.index.IndexEntry;
import org.jspecify.annotations.Nullable;

/**
 * The queue and the message that a {@link MessageFacts fact} is about. Such facts are most of a journal,
 * and reading only these fields is several times quicker than decoding the whole fact.
 *
 * @param cause null if the fact is an enqueue
 */
public record FactHeader(
        long queueId, long address, @Nullable MoveCause cause) {
    private static final int PRIORITY_AND_OFFSET = 2;
    private static final int FAILURES_FLAGS_AND_STATE = 3;

    public static FactHeader ofEnqueued(Decoder in) {
        return new FactHeader(in.number(), in.skipNumbers(PRIORITY_AND_OFFSET).number(), null);
    }

    public static FactHeader ofMoved(Decoder in) {
        return new FactHeader(
                in.number(),
                IndexEntry.readAddress(in.skipNumbers(PRIORITY_AND_OFFSET)),
                MoveCause.read(in.skipNumbers(FAILURES_FLAGS_AND_STATE)));
    }
}
