package dev.waypost.engine.list;

import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexState;
import java.nio.ByteBuffer;

/** The facts about a paged list. */
public final class ListFacts {
    private ListFacts() {}

    public record Appended(ListName list, ByteBuffer element) implements Fact<Lists> {
        public static Appended read(Decoder in) {
            return new Appended(ListName.read(in), ByteBuffer.wrap(in.bytes()));
        }

        public Family family() {
            return list.family();
        }

        public long indexId() {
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
        public void applyTo(Lists lists) {
            lists.of(list).applyAppend(list, element);
        }
    }

    public record Advanced(ListName list, long count) implements Fact<Lists> {
        public static Advanced read(Decoder in) {
            return new Advanced(ListName.read(in), in.number());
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
        public void applyTo(Lists lists) {
            lists.of(list).applyAdvance(list, count);
        }
    }

    /** Only in checkpoints. */
    public record Restored(ListName list, IndexState state) implements Fact<Lists> {
        public static Restored read(Decoder in) {
            return new Restored(ListName.read(in), IndexState.read(in));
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
        public void applyTo(Lists lists) {
            lists.of(list).applyRestore(list, state);
        }
    }
}
