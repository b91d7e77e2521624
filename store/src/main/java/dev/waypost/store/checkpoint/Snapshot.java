package dev.waypost.store.checkpoint;

import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.IndexState;
import dev.waypost.store.index.Layout;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.index.PageRepair;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * The engine's state at one position: the facts that rebuild it, and the roots from which every live blob is reached.
 * The engine's thread fills it, over several rounds if it has {@link Sweep}s, and then hands it over for good.
 */
public final class Snapshot {
    private static final long NO_INDEX = -1;

    private final Queue<Item> facts = new ConcurrentLinkedQueue<>();
    private final EncodedFacts encoded = new EncodedFacts();
    private final Queue<Sweep<?>> sweeps = new ArrayDeque<>();
    private final List<Root> roots = new ArrayList<>();
    private final List<Paged> indexes = new ArrayList<>();
    private final Function<byte[], List<Extent>> partsOf;
    private final Function<PageRepair.Appends, FactReader> appendsIn;

    /**
     * Starts an empty snapshot.
     *
     * @param partsOf the blobs that the blob of a split entry refers to
     * @param appendsIn finds the facts that append to an index
     */
    public Snapshot(Function<byte[], List<Extent>> partsOf, Function<PageRepair.Appends, FactReader> appendsIn) {
        this.appendsIn = appendsIn;
        this.partsOf = partsOf;
    }

    /** It must not change afterwards: another thread encodes it, so that traffic does not wait for that. */
    public void add(Item fact) {
        facts.add(fact);
    }

    public void keep(Extent blob) {
        roots.add((pages, blobs, live) -> live.visit(NO_INDEX, blob.address(), blob));
    }

    public void keep(Entry entry) {
        roots.add((pages, blobs, live) -> reach(NO_INDEX, entry, blobs, live));
    }

    public <E> void keep(IndexState index, Layout<E> layout, Function<E, Entry> entryOf) {
        keep(index, layout);
        roots.add((pages, blobs, live) ->
                pages.forEach(index, layout, element -> reach(index.id(), entryOf.apply(element), blobs, live)));
    }

    /** For an index whose elements keep no message live. */
    public void keep(IndexState index, Layout<?> layout) {
        if (!index.slots().isEmpty()) {
            indexes.add(new Paged(index, layout));
        }
    }

    void await(Sweep<?> sweep) {
        sweeps.add(sweep);
    }

    /** Describes up to this many members of each sweep, and returns whether the snapshot is complete. */
    boolean advance(int count) {
        sweeps.removeIf(sweep -> sweep.advance(count));
        return sweeps.isEmpty();
    }

    /** Encodes the facts that have been added, and lets go of them. Only the housekeeping thread may call it. */
    EncodedFacts encodeSoFar() {
        for (Item fact = facts.poll(); fact != null; fact = facts.poll()) {
            encoded.add(fact);
        }
        return encoded;
    }

    /** Visits a blob once for each reference to it, in the order in which the roots were added. */
    void forEachLive(PageFiles pages, BlobReader blobs, LiveVisitor live) {
        roots.forEach(root -> root.visit(pages, blobs, live));
    }

    /** Those that have pages. */
    void forEachIndex(BiConsumer<IndexState, Layout<?>> action) {
        indexes.forEach(paged -> action.accept(paged.index(), paged.layout()));
    }

    FactReader readerOf(PageRepair.Appends appends) {
        return appendsIn.apply(appends);
    }

    /** The parts of a damaged message are not known, and are of no use. */
    private void reach(long indexId, Entry entry, BlobReader blobs, LiveVisitor live) {
        live.visit(indexId, entry.address(), entry.extent());
        byte[] head = entry.split() ? blobs.read(entry.extent()) : null;
        if (head != null) {
            partsOf.apply(head).forEach(part -> live.visit(indexId, entry.address(), part));
        }
    }

    interface LiveVisitor {
        /** The blob is the message at that address, or a part of its body. */
        void visit(long indexId, long message, Extent blob);
    }

    private record Paged(IndexState index, Layout<?> layout) {}

    /** A fact, as far as the store knows one. */
    public interface Item {
        int code();

        void writeTo(Encoder out);
    }

    private interface Root {
        void visit(PageFiles pages, BlobReader blobs, LiveVisitor live);
    }
}
