package dev.waypost.store.index;

import dev.waypost.store.disk.StoreException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A view of an index at one moment, which a thread that may block can read later.
 *
 * @param written completes when the pages have been written
 */
public record IndexListing<E>(
        PageFiles files,
        CompletableFuture<Void> written,
        IndexState pages,
        ElementLayout<E> layout,
        List<E> unwritten) {
    private static final long MAX_WAIT_SECONDS = 10;

    public long size() {
        return pages.writtenEnd() - pages.head() + unwritten.size();
    }

    /**
     * Visits the elements in order. Returns false if the visitor stopped it.
     *
     * @param unreadable is told of each page that is skipped. In a running broker, that is a page whose elements have
     *     all left the index since, so that its slot was reused
     */
    public boolean forEach(Visitor<E> visitor, Consumer<StoreException> unreadable) {
        return forEachFrom(0, visitor, unreadable);
    }

    /** The same, from the page that has this offset on. */
    public boolean forEachFrom(long offset, Visitor<E> visitor, Consumer<StoreException> unreadable) {
        for (PageRange<E> range : PageRange.allOf(pages, layout)) {
            if (range.endOffset() > offset && !visit(read(range, unreadable), range.firstOffset(), visitor)) {
                return false;
            }
        }
        return visit(unwritten, pages.writtenEnd(), visitor);
    }

    private List<E> read(PageRange<E> range, Consumer<StoreException> unreadable) {
        written.orTimeout(MAX_WAIT_SECONDS, TimeUnit.SECONDS).join();
        try {
            return files.read(range);
        } catch (StoreException failure) {
            unreadable.accept(failure);
            return List.of();
        }
    }

    private boolean visit(List<E> elements, long firstOffset, Visitor<E> visitor) {
        for (int i = 0; i < elements.size(); i++) {
            if (!visitor.visit(firstOffset + i, elements.get(i))) {
                return false;
            }
        }
        return true;
    }

    public interface Visitor<E> {
        /** Returns whether to continue. */
        boolean visit(long offset, E element);
    }
}
