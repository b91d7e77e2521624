package dev.waypost.store.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * An index as a checkpoint holds it.
 *
 * @param slots the slots of the pages that hold the offsets from {@code head} up to {@code writtenEnd}
 * @param unwritten the elements from {@code writtenEnd} on, when they are too few to be worth a page
 */
public record IndexState(long id, long head, long writtenEnd, List<Integer> slots, ByteBuffer unwritten) {
    public static IndexState read(Decoder in) {
        return new IndexState(
                in.number(), in.number(), in.number(), in.list(Decoder::smallNumber), ByteBuffer.wrap(in.bytes()));
    }

    public void writeTo(Encoder out) {
        out.number(id)
                .number(head)
                .number(writtenEnd)
                .list(slots, (slot, list) -> list.number(slot))
                .bytes(unwritten);
    }
}
