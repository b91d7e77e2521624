package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexListing;
import dev.waypost.store.index.IndexState;
import dev.waypost.store.index.PagedIndex;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a priority level that the cursor has not reached yet: a paged index, less the messages that have been
 * removed from its middle, for example by expiry.
 */
final class ReadyIndex {
    private final PagedIndex<IndexEntry> index;
    /** The offsets of the removed messages. The head is never among them. */
    private CompressedLongSet holes = new CompressedLongSet();

    private boolean mayExpire;
    private long latestExpiryMillis;

    ReadyIndex(PagedIndex<IndexEntry> index) {
        this.index = index;
    }

    long head() {
        return index.head();
    }

    long tail() {
        return index.tail();
    }

    boolean isEmpty() {
        return index.size() == 0;
    }

    boolean contains(long offset) {
        return offset >= index.head() && offset < index.tail() && !holes.contains(offset);
    }

    boolean mayExpire() {
        return mayExpire;
    }

    /** No message in the index expires later than this. */
    long latestExpiryMillis() {
        return latestExpiryMillis;
    }

    @Nullable
    IndexEntry peek() {
        return index.peek();
    }

    @Nullable
    IndexEntry peekWithoutReadAhead() {
        return index.peekWithoutReadAhead();
    }

    IndexListing<IndexEntry> listing() {
        return index.listing();
    }

    PagedIndex<IndexEntry> pages() {
        return index;
    }

    CompressedLongSet holes() {
        return holes;
    }

    Stream<IndexEntry> upcoming() {
        return index.loadedHead();
    }

    void append(IndexEntry entry) {
        index.append(entry);
        mayExpire |= entry.expires();
        latestExpiryMillis = Math.max(latestExpiryMillis, entry.expiresAtMillis());
    }

    void remove(long offset) {
        if (offset != index.head()) {
            holes.add(offset);
            return;
        }
        do {
            index.advance();
        } while (holes.remove(index.head()));
        if (isEmpty()) {
            resetExpiry();
        }
    }

    /** Gives the next message a later offset. Unless the index is empty, the offsets in between become holes. */
    void padTo(long offset, IndexEntry filler) {
        if (isEmpty()) {
            index.skipTo(offset);
        }
        while (index.tail() < offset) {
            holes.add(index.tail());
            index.append(filler);
        }
    }

    void clear() {
        index.clear();
        holes = new CompressedLongSet();
        resetExpiry();
    }

    State state() {
        return new State(index.state(), holes.copy(), mayExpire, latestExpiryMillis);
    }

    void restore(State state) {
        index.restore(state.index());
        holes = state.holes();
        mayExpire = state.mayExpire();
        latestExpiryMillis = state.latestExpiryMillis();
    }

    private void resetExpiry() {
        mayExpire = false;
        latestExpiryMillis = 0;
    }

    record State(IndexState index, CompressedLongSet holes, boolean mayExpire, long latestExpiryMillis) {
        static State read(Decoder in) {
            return new State(IndexState.read(in), CompressedLongSet.read(in), in.flag(), in.number());
        }

        void writeTo(Encoder out) {
            index.writeTo(out);
            holes.writeTo(out);
            out.flag(mayExpire).number(latestExpiryMillis);
        }
    }
}
