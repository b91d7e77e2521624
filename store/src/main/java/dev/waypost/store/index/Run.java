package dev.waypost.store.index;

/** Consecutive entries of one index within one page, and the slot that the page has in the page files. */
record Run(long indexId, long firstOffset, int count, int slot) {
    static final int ENTRIES_PER_PAGE = 512;

    static long pageOf(long offset) {
        return offset / ENTRIES_PER_PAGE;
    }

    /** The offsets from {@code from} up to {@code limit}, as far as they share a page. */
    static Run within(long indexId, long from, long limit, int slot) {
        long pageEnd = (pageOf(from) + 1) * ENTRIES_PER_PAGE;
        return new Run(indexId, from, (int) (Math.min(limit, pageEnd) - from), slot);
    }

    long endOffset() {
        return firstOffset + count;
    }
}
