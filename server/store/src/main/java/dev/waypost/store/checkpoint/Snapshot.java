package dev.waypost.store.checkpoint;

import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.ElementLayout;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexState;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.index.PageRepair;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The engine's state at one journal position: the facts that rebuild it, and the roots from which every live blob is
 * reached. The engine's thread fills it, over several rounds if an {@link IncrementalSnapshotter} takes part, and then
 * hands it to the housekeeping thread.
 */
public final class Snapshot {
    private static final long NO_INDEX = -1;
    /** Copying this many references takes about as long as adding one small member. */
    private static final int REFERENCES_PER_MEMBER = 100;

    private final Queue<Consumer<EncodedFacts>> facts = new ConcurrentLinkedQueue<>();
    private final EncodedFacts encoded = new EncodedFacts();
    private final Queue<IncrementalSnapshotter<?>> snapshotters = new ArrayDeque<>();
    private final List<Consumer<LiveWalk>> roots = new ArrayList<>();
    private final List<KeptIndex> indexes = new ArrayList<>();
    private final Function<byte[], List<Extent>> partsOf;
    private final Function<PageRepair.Appends, FactReader> appendsIn;
    private long copiedReferences;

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

    /** The fact must not change afterwards: another thread encodes it, so that traffic does not wait. */
    public void add(Item fact) {
        facts.add(encoded -> encoded.add(fact));
    }

    /**
     * Adds a fact for each of many objects that are on the heap anyway. The facts are created only while the file is
     * written, so they cost neither the engine's time nor memory.
     *
     * @param copy must not change afterwards, nor must what it holds
     */
    public <T> void addAll(Collection<T> copy, Function<T, Item> factOf) {
        if (!copy.isEmpty()) {
            copiedReferences += copy.size();
            facts.add(encoded ->
                    encoded.addUnencoded(() -> copy.stream().map(factOf).iterator()));
        }
    }

    /** The list must not change afterwards. */
    public void keepBlobs(List<Extent> copy) {
        roots.add(walk -> copy.forEach(blob -> walk.visitor.visit(NO_INDEX, blob.address(), blob)));
    }

    /** The list must not change afterwards. */
    public <T> void keepAll(List<T> copy, Function<T, IndexEntry> entryOf) {
        if (!copy.isEmpty()) {
            roots.add(walk -> copy.forEach(item -> walk.visitMessage(NO_INDEX, entryOf.apply(item))));
        }
    }

    public <E> void keep(IndexState index, ElementLayout<E> layout, Function<E, IndexEntry> entryOf) {
        keep(index, layout);
        roots.add(walk ->
                walk.pages.forEach(index, layout, element -> walk.visitMessage(index.id(), entryOf.apply(element))));
    }

    /** For an index whose elements keep no message live. */
    public void keep(IndexState index, ElementLayout<?> layout) {
        if (!index.slots().isEmpty()) {
            indexes.add(new KeptIndex(index, layout));
        }
    }

    void register(IncrementalSnapshotter<?> snapshotter) {
        snapshotters.add(snapshotter);
    }

    /** Adds up to this many members from its snapshotters, and returns whether the snapshot is complete. */
    boolean advance(int count) {
        copiedReferences = 0;
        for (long members = 0;
                !snapshotters.isEmpty() && members + copiedReferences / REFERENCES_PER_MEMBER < count; ) {
            if (snapshotters.element().snapshotNext()) {
                members++;
            } else {
                snapshotters.remove();
            }
        }
        return snapshotters.isEmpty();
    }

    /** Encodes the facts added so far, and drops the objects. Only the housekeeping thread may call it. */
    EncodedFacts encodeSoFar() {
        for (Consumer<EncodedFacts> some = facts.poll(); some != null; some = facts.poll()) {
            some.accept(encoded);
        }
        return encoded;
    }

    /**
     * Visits a blob once for each reference to it, in the order in which the roots were added.
     *
     * @return the highest address of a split message whose own blob cannot be read, or -1. Its parts were not visited,
     *     and may lie anywhere below that address
     */
    long forEachLive(PageFiles pages, BlobReader blobs, LiveVisitor visitor) {
        LiveWalk walk = new LiveWalk(pages, blobs, visitor);
        roots.forEach(root -> root.accept(walk));
        return walk.highestUnreadable;
    }

    /** Visits the indexes that have pages. */
    void forEachIndex(BiConsumer<IndexState, ElementLayout<?>> action) {
        indexes.forEach(kept -> action.accept(kept.index(), kept.layout()));
    }

    FactReader readerOf(PageRepair.Appends appends) {
        return appendsIn.apply(appends);
    }

    interface LiveVisitor {
        /** The blob is either the message at address {@code message}, or a part of that message's body. */
        void visit(long indexId, long message, Extent blob);
    }

    private record KeptIndex(IndexState index, ElementLayout<?> layout) {}

    /** A fact as the store sees it: a code and some bytes. */
    public interface Item {
        int code();

        void writeTo(Encoder out);
    }

    private final class LiveWalk {
        final PageFiles pages;
        final BlobReader blobs;
        final LiveVisitor visitor;
        long highestUnreadable = -1;

        LiveWalk(PageFiles pages, BlobReader blobs, LiveVisitor visitor) {
            this.pages = pages;
            this.blobs = blobs;
            this.visitor = visitor;
        }

        void visitMessage(long indexId, IndexEntry entry) {
            visitor.visit(indexId, entry.address(), entry.extent());
            if (entry.split()) {
                byte[] head = blobs.read(entry.extent());
                if (head == null) {
                    highestUnreadable = Math.max(highestUnreadable, entry.address());
                } else {
                    partsOf.apply(head).forEach(part -> visitor.visit(indexId, entry.address(), part));
                }
            }
        }
    }
}
