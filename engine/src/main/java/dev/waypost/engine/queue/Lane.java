package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Index;
import dev.waypost.store.index.IndexState;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one priority in one queue. Those in line are entries of an index, whose head is the cursor. Behind
 * the cursor only the exceptions are kept, so any number of consumers can settle in any order.
 */
public final class Lane {
    private final int priority;
    private final Index line;
    private final Long2ObjectHashMap<Place> out = new Long2ObjectHashMap<>();
    private final NavigableMap<Long, Place> returned = new TreeMap<>();
    private long lineBytes;
    private boolean lineMayExpire;

    Lane(int priority, Index line) {
        this.priority = priority;
        this.line = line;
    }

    /** The next ready message. Null if there is none, or while its entry is on its way from disk. */
    public @Nullable Place head() {
        if (!returned.isEmpty()) {
            return returned.firstEntry().getValue();
        }
        Entry entry = line.peek();
        return entry == null ? null : new Place(priority, line.head(), entry);
    }

    /** False if no ready message has a time to live, which spares reading the head. */
    public boolean mayExpire() {
        return lineMayExpire || !returned.isEmpty();
    }

    int priority() {
        return priority;
    }

    boolean hasReady() {
        return line.size() > 0 || !returned.isEmpty();
    }

    boolean hasLeftTheLine(Place place) {
        return place.offset() < line.head();
    }

    Stream<Entry> upcoming() {
        return Stream.concat(returned.values().stream().map(Place::entry), line.upcoming());
    }

    List<Place> out() {
        return List.copyOf(out.values());
    }

    Collection<Place> returned() {
        return returned.values();
    }

    void append(Entry entry) {
        line.append(entry);
        lineBytes += entry.bodyBytes();
        lineMayExpire |= entry.expires();
    }

    void takeFromLine(Place place) {
        if (place.offset() != line.head()) {
            throw new IllegalStateException(place + " is not at the cursor " + line.head());
        }
        line.advance();
        lineBytes -= place.entry().bodyBytes();
        lineMayExpire &= line.size() > 0;
    }

    boolean takeFromOut(Place place) {
        return out.remove(place.offset()) != null;
    }

    boolean takeFromReturned(Place place) {
        return returned.remove(place.offset()) != null;
    }

    void putOut(Place place) {
        out.put(place.offset(), place);
    }

    void putReturned(Place place) {
        returned.put(place.offset(), place);
    }

    void purge() {
        line.clear();
        returned.clear();
        lineBytes = 0;
        lineMayExpire = false;
    }

    State state() {
        // A hash table keeps the size of its busiest moment unless it is told otherwise.
        out.compact();
        return new State(priority, line.state(), lineBytes, lineMayExpire);
    }

    void restore(State state) {
        line.restore(state.line());
        lineBytes = state.lineBytes();
        lineMayExpire = state.mayExpire();
    }

    /** The line, as a checkpoint holds it. */
    record State(int priority, IndexState line, long lineBytes, boolean mayExpire) {
        static State read(Decoder in) {
            return new State(in.smallNumber(), IndexState.read(in), in.number(), in.flag());
        }

        void writeTo(Encoder out) {
            line.writeTo(out.number(priority));
            out.number(lineBytes).flag(mayExpire);
        }
    }
}
