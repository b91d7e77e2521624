package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Index;
import dev.waypost.store.index.IndexState;
import dev.waypost.store.index.Listing;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a priority level that the cursor has not reached yet: a paged index, less the messages that have been
 * removed from its middle, for example by expiry.
 */
final class Line {
    private final Index<Entry> index;
    /** The offsets of the removed messages. The head is never among them. */
    private Numbers holes = new Numbers();

    private boolean mayExpire;
    private long latestExpiryMillis;

    Line(Index<Entry> index) {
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
        return offset >= index.head() && !holes.contains(offset);
    }

    boolean mayExpire() {
        return mayExpire;
    }

    /** No message in the index expires later than this. */
    long latestExpiryMillis() {
        return latestExpiryMillis;
    }

    @Nullable
    Entry peek() {
        return index.peek();
    }

    @Nullable
    Entry glance() {
        return index.glance();
    }

    Listing<Entry> listing() {
        return index.listing();
    }

    Numbers holes() {
        return holes;
    }

    Stream<Entry> upcoming() {
        return index.upcoming();
    }

    void append(Entry entry) {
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
            forgetExpiry();
        }
    }

    void clear() {
        index.clear();
        holes = new Numbers();
        forgetExpiry();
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

    private void forgetExpiry() {
        mayExpire = false;
        latestExpiryMillis = 0;
    }

    record State(IndexState index, Numbers holes, boolean mayExpire, long latestExpiryMillis) {
        static State read(Decoder in) {
            return new State(IndexState.read(in), Numbers.read(in), in.flag(), in.number());
        }

        void writeTo(Encoder out) {
            index.writeTo(out);
            holes.writeTo(out);
            out.flag(mayExpire).number(latestExpiryMillis);
        }
    }
}
