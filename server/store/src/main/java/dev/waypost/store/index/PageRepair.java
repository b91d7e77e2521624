package dev.waypost.store.index;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.agrona.collections.Long2ObjectHashMap;

/** Rewrites the damaged elements of a checkpoint's indexes, from the journal's facts that appended them. */
public final class PageRepair {
    private final PageFiles target;
    private final Long2ObjectHashMap<Damage> damageByIndex = new Long2ObjectHashMap<>();

    public PageRepair(PageFiles target) {
        this.target = target;
    }

    /** Reads an index from the target, and notes the elements that need repair. */
    public void verify(IndexState index, ElementLayout<?> layout) {
        for (PageRange<?> range : PageRange.allOf(index, layout)) {
            if (!target.isBeyondRepair(range)) {
                List<?> elements = target.readIntact(range);
                IntStream.range(0, range.count())
                        .filter(i -> elements.get(i) == null)
                        .forEach(i -> add(index, layout.sizeBytes(), range.firstOffset() + i, 1));
            }
        }
    }

    public boolean isDone() {
        return damageByIndex.values().stream().allMatch(damage -> damage.bad.isEmpty());
    }

    /**
     * Repairs from appends that run up to the checkpoint without a gap. Most do not name their offset, so it is counted
     * back from the index's tail.
     *
     * @param appends replays, each time it is called, the appends that end at the checkpoint, or where those of the
     *     previous call to this method began
     */
    public void repairCountingBack(Consumer<Appends> appends) {
        damageByIndex.values().forEach(damage -> damage.counted = 0);
        appends.accept((indexId, offset, element) -> damageOf(indexId).ifPresent(damage -> damage.reached--));
        appends.accept((indexId, offset, element) ->
                damageOf(indexId).ifPresent(damage -> rewrite(damage, damage.reached + damage.counted++, element)));
    }

    /** Repairs from appends before a gap in the journal. Only those that name their offset can be used. */
    public void repairByOffset(Consumer<Appends> appends) {
        appends.accept(
                (indexId, offset, element) -> damageOf(indexId).ifPresent(damage -> rewrite(damage, offset, element)));
    }

    /** Marks the pages that are still damaged, so that their readers stop waiting. */
    public void finish() {
        for (Damage damage : damageByIndex.values()) {
            PageRange.allOf(damage.index, damage.layout).stream()
                    .filter(range -> target.readIntact(range).contains(null))
                    .forEach(target::markBeyondRepair);
        }
        target.repairEnded();
    }

    void add(IndexState index, int elementBytes, long offset, int count) {
        int first = Math.toIntExact(offset - index.head());
        damageByIndex
                .computeIfAbsent(index.id(), unused -> new Damage(index, ElementLayout.raw(elementBytes)))
                .bad
                .set(first, first + count);
    }

    private Optional<Damage> damageOf(long indexId) {
        return Optional.ofNullable(damageByIndex.get(indexId));
    }

    private void rewrite(Damage damage, long offset, ByteBuffer element) {
        long fromHead = offset - damage.index.head();
        if (fromHead >= 0 && fromHead < damage.bad.length() && damage.bad.get((int) fromHead)) {
            target.write(damage.rangeOf(offset), List.of(element));
            damage.bad.clear((int) fromHead);
        }
    }

    public interface Appends {
        long NO_OFFSET = -1;

        void appended(long indexId, long offset, ByteBuffer element);
    }

    private static final class Damage {
        final IndexState index;
        final ElementLayout<ByteBuffer> layout;
        /** The damaged elements, counted from the index's head. */
        final BitSet bad = new BitSet();
        /** The offset to which appends have been counted back. */
        long reached;

        long counted;

        Damage(IndexState index, ElementLayout<ByteBuffer> layout) {
            this.index = index;
            this.layout = layout;
            this.reached = index.writtenEnd() + index.unwritten().remaining() / layout.sizeBytes();
        }

        PageRange<ByteBuffer> rangeOf(long offset) {
            int perPage = PageRange.perPage(layout);
            int slot = index.slots().get((int) (offset / perPage - index.head() / perPage));
            return new PageRange<>(index.id(), layout, offset, 1, slot);
        }
    }
}
