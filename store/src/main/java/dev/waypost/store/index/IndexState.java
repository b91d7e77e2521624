package dev.waypost.store.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;

/** An index as a checkpoint holds it: its offsets from {@code head} up to {@code tail}, and their pages' slots. */
public record IndexState(long id, long head, long tail, List<Integer> slots) {
    public static IndexState read(Decoder in) {
        return new IndexState(in.number(), in.number(), in.number(), in.list(Decoder::smallNumber));
    }

    public void writeTo(Encoder out) {
        out.number(id).number(head).number(tail).list(slots, (slot, list) -> list.number(slot));
    }
}
