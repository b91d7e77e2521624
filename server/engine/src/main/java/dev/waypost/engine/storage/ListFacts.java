package dev.waypost.engine.storage;

import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexState;
import java.nio.ByteBuffer;

/** The facts about a paged list. */
public final class ListFacts {
    private ListFacts() {}

    public record ListAppended(ListId list, ByteBuffer element) implements StateChange<ListRegistry> {
        public static ListAppended read(Decoder in) {
            return new ListAppended(ListId.read(in), ByteBuffer.wrap(in.bytes()));
        }

        public ListFamily family() {
            return list.family();
        }

        long indexId() {
            return list.indexId();
        }

        @Override
        public void writeTo(Encoder out) {
            list.writeTo(out).bytes(element);
        }

        @Override
        public void applyTo(ListRegistry lists) {
            lists.of(list).applyAppend(list, element);
        }
    }

    public record ListAdvanced(ListId list, long count) implements StateChange<ListRegistry> {
        public static ListAdvanced read(Decoder in) {
            return new ListAdvanced(ListId.read(in), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            list.writeTo(out).number(count);
        }

        @Override
        public void applyTo(ListRegistry lists) {
            lists.of(list).applyAdvance(list, count);
        }
    }

    /** Only in checkpoints. */
    public record ListRestored(ListId list, IndexState state) implements StateChange<ListRegistry> {
        public static ListRestored read(Decoder in) {
            return new ListRestored(ListId.read(in), IndexState.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            state.writeTo(list.writeTo(out));
        }

        @Override
        public void applyTo(ListRegistry lists) {
            lists.of(list).applyRestore(list, state);
        }
    }
}
