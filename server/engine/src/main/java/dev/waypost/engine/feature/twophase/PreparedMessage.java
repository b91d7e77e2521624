package dev.waypost.engine.feature.twophase;

import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.Message;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import java.nio.ByteBuffer;

/**
 * A message that waits for its transaction's decision.
 *
 * @param head the message without its body. It is in memory, so that a commit can route it without waiting for
 *     the disk
 * @param delay starts at the commit
 */
public record PreparedMessage(IndexEntry entry, Message head, Delay delay) {
    private static final int OVERHEAD_BYTES = 1024;

    public static PreparedMessage of(Message message, IndexEntry stored, Delay delay) {
        return new PreparedMessage(stored, Message.withoutBody(ByteBuffer.wrap(message.stored())), delay);
    }

    /** About the memory that a message takes until it is decided. */
    static long memoryBytesOf(Message message) {
        return OVERHEAD_BYTES + message.headMemoryBytes();
    }

    static PreparedMessage read(Decoder in) {
        return new PreparedMessage(
                IndexEntry.read(in), Message.ofStored(in.bytes()), new Delay(in.number(), in.number()));
    }

    void writeTo(Encoder out) {
        entry.writeTo(out);
        out.bytes(head.stored()).number(delay.afterMillis()).number(delay.atMillis());
    }

    PreparedMessage preparedAt(long millis) {
        return new PreparedMessage(entry.withTimes(millis, IndexEntry.NEVER), head, delay);
    }
}
