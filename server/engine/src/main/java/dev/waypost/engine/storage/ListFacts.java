package dev.waypost.engine.storage;

import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexState;
import java.nio.ByteBuffer;

/** The facts about a paged list. */
public final class ListFacts {
    private ListFacts() {}

    public record Appended(ListId list, ByteBuffer element) implements StateChange<ListRegistry> {
        public static Appended read(Decoder in) {
            return new Appended(ListId.read(in), ByteBuffer.wrap(in.bytes()));
        }

        public ListFamily family() {
            return list.family();
        }

        long indexId() {
            return list.indexId();
        }

        @Override
        public FactKind kind() {
            return FactKind.LIST_APPENDED;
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

    public record Advanced(ListId list, long count) implements StateChange<ListRegistry> {
        public static Advanced read(Decoder in) {
            return new Advanced(ListId.read(in), in.number());
        }

        @Override
        public FactKind kind() {
            return FactKind.LIST_ADVANCED;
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
    public record Restored(ListId list, IndexState state) implements StateChange<ListRegistry> {
        public static Restored read(Decoder in) {
            return new Restored(ListId.read(in), IndexState.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.LIST_RESTORED;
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
