package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Index;
import dev.waypost.store.index.Listing;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one priority in one queue. Those not yet reached are in the ready index, whose head is the cursor.
 * Behind the cursor, only messages that are unacked, requeued or parked are tracked, so any number of consumers can ack
 * in any order. Of a parked message only the offset is kept here.
 */
public final class Lane {
    private static final int SMALL_CAPACITY = 16;

    private final int priority;
    private final Line line;
    private final Long2ObjectHashMap<Place> out = new Long2ObjectHashMap<>();
    private final NavigableMap<Long, Place> returned = new TreeMap<>();
    private Parking parked = new Parking();

    Lane(int priority, Index<Entry> index) {
        this.priority = priority;
        this.line = new Line(index);
    }

    /**
     * The head of the ready index. Null if no message in the index can expire, or while the head is being read from
     * disk.
     */
    public @Nullable Place expiringHead() {
        return line.mayExpire() ? headOfLine() : null;
    }

    /** Whether the head of the ready index may have expired, but cannot be checked until it has been read from disk. */
    public boolean hidesExpiringHead() {
        return line.mayExpire() && headOfLine() == null;
    }

    public @Nullable Place firstReturned() {
        return returned.isEmpty() ? null : returned.firstEntry().getValue();
    }

    @Nullable
    Place head() {
        return returned.isEmpty() ? headOfLine() : firstReturned();
    }

    public Parking parking() {
        return parked;
    }

    public int outCount() {
        return out.size();
    }

    public boolean isOut(long offset) {
        return out.containsKey(offset);
    }

    /** The offset that the next message gets. */
    public long tail() {
        return line.tail();
    }

    public boolean hasLine() {
        return !line.isEmpty();
    }

    /** The entries of the ready index, including its {@link #holes}. */
    public Listing<Entry> listing() {
        return line.listing();
    }

    /** The offsets of the messages that have been removed from the middle of the ready index. */
    public Numbers holes() {
        return line.holes();
    }

    /** {@code Long.MAX_VALUE} if there is no message. The head of the ready index counts only once it is in memory. */
    public long oldestEnteredAtMillis() {
        long oldest = parked.oldestEnteredAtMillis();
        for (Place place : out.values()) {
            oldest = Math.min(oldest, place.entry().enteredAtMillis());
        }
        Place firstReturned = firstReturned();
        Entry first = firstReturned != null ? firstReturned.entry() : line.glance();
        return first == null ? oldest : Math.min(oldest, first.enteredAtMillis());
    }

    public int priority() {
        return priority;
    }

    Line line() {
        return line;
    }

    boolean hasReady() {
        return !line.isEmpty() || !returned.isEmpty();
    }

    public boolean isQueued(long offset) {
        return line.contains(offset) || returned.containsKey(offset) || parked.contains(offset);
    }

    boolean isParked(long offset) {
        return parked.contains(offset);
    }

    Stream<Entry> upcoming() {
        return Stream.concat(returned.values().stream().map(Place::entry), line.upcoming());
    }

    List<Place> out() {
        return out.isEmpty() ? List.of() : List.copyOf(out.values());
    }

    public Collection<Place> returned() {
        return returned.values();
    }

    boolean takeFromOut(long offset) {
        return out.remove(offset) != null;
    }

    boolean takeFromReturned(long offset) {
        return !returned.isEmpty() && returned.remove(offset) != null;
    }

    boolean takeFromParked(Place place) {
        return parked.remove(place);
    }

    void putOut(Place place) {
        out.put(place.offset(), place);
    }

    void putReturned(Place place) {
        returned.put(place.offset(), place);
    }

    void putParked(Place place, boolean behindKey) {
        parked.add(place, behindKey);
    }

    void purge() {
        line.clear();
        returned.clear();
        parked = new Parking();
    }

    State state() {
        // A hash table stays as large as it was at its fullest, unless it is compacted.
        if (out.capacity() > SMALL_CAPACITY) {
            out.compact();
        }
        return new State(priority, line.state(), parked.copy());
    }

    void restore(State state) {
        line.restore(state.line());
        parked = state.parked();
    }

    private @Nullable Place headOfLine() {
        Entry entry = line.peek();
        return entry == null ? null : new Place(priority, line.head(), entry);
    }

    /** What a checkpoint holds of a priority level, apart from its in-flight messages. */
    record State(int priority, Line.State line, Parking parked) {
        static State read(Decoder in) {
            return new State(in.smallNumber(), Line.State.read(in), Parking.read(in));
        }

        void writeTo(Encoder out) {
            line.writeTo(out.number(priority));
            parked.writeTo(out);
        }
    }
}
