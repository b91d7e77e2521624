package dev.waypost.store.index;

import java.util.ArrayList;
import java.util.List;

/** Consecutive elements of one index within one page, and the slot that the page has in the page files. */
record Run<E>(long indexId, Layout<E> layout, long firstOffset, int count, int slot) {
    static final int PAGE_BYTES = 18 << 10;

    /** Each element is followed by its checksum. */
    static int storedBytes(Layout<?> layout) {
        return layout.sizeBytes() + Integer.BYTES;
    }

    static int perPage(Layout<?> layout) {
        return PAGE_BYTES / storedBytes(layout);
    }

    /** The offsets from {@code from} up to {@code limit}, as far as they share a page. */
    static <E> Run<E> within(long indexId, Layout<E> layout, long from, long limit, int slot) {
        long pageEnd = (from / perPage(layout) + 1) * perPage(layout);
        return new Run<>(indexId, layout, from, (int) (Math.min(limit, pageEnd) - from), slot);
    }

    /** One range for each page of the index. */
    static <E> List<Run<E>> allOf(IndexState index, Layout<E> layout) {
        List<Run<E>> runs = new ArrayList<>();
        long offset = index.head();
        for (int slot : index.slots()) {
            Run<E> run = within(index.id(), layout, offset, index.writtenEnd(), slot);
            runs.add(run);
            offset = run.endOffset();
        }
        return runs;
    }

    long endOffset() {
        return firstOffset + count;
    }

    int positionInPage() {
        return (int) (firstOffset % perPage(layout)) * storedBytes(layout);
    }
}
