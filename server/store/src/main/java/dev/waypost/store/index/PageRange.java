package dev.waypost.store.index;

import dev.waypost.store.disk.FileFormat;
import java.util.ArrayList;
import java.util.List;

/** Consecutive elements of one index within one page, and the slot that the page has in the page files. */
record PageRange<E>(long indexId, ElementLayout<E> layout, long firstOffset, int count, int slot) {
    static final int PAGE_BYTES = 18 << 10;

    /** Each element is followed by its checksum. */
    static int storedBytes(ElementLayout<?> layout) {
        return layout.sizeBytes() + Integer.BYTES;
    }

    static int perPage(ElementLayout<?> layout) {
        return PAGE_BYTES / storedBytes(layout);
    }

    /** The offsets from {@code from} up to {@code limit}, as far as they share a page. */
    static <E> PageRange<E> within(long indexId, ElementLayout<E> layout, long from, long limit, int slot) {
        long pageEnd = (from / perPage(layout) + 1) * perPage(layout);
        return new PageRange<>(indexId, layout, from, (int) (Math.min(limit, pageEnd) - from), slot);
    }

    /** One range for each page of the index. */
    static <E> List<PageRange<E>> allOf(IndexState index, ElementLayout<E> layout) {
        List<PageRange<E>> ranges = new ArrayList<>();
        long offset = index.head();
        for (int slot : index.slots()) {
            PageRange<E> range = within(index.id(), layout, offset, index.writtenEnd(), slot);
            ranges.add(range);
            offset = range.endOffset();
        }
        return ranges;
    }

    /** Some of the range's elements, from element {@code i} on. */
    PageRange<E> part(int i, int partCount) {
        return new PageRange<>(indexId, layout, firstOffset + i, partCount, slot);
    }

    long endOffset() {
        return firstOffset + count;
    }

    /** The distance from one stored element to the next. */
    int stride() {
        return storedBytes(layout);
    }

    int fileNumber() {
        return slot / PageFiles.SLOTS_PER_FILE;
    }

    /** Where element {@code i} of the range is in its file. */
    long filePosition(int i) {
        long page = FileFormat.HEADER_BYTES + (long) (slot % PageFiles.SLOTS_PER_FILE) * PAGE_BYTES;
        return page + (firstOffset % perPage(layout) + i) * stride();
    }
}
