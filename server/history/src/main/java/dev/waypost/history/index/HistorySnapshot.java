package dev.waypost.history.index;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.store.Store;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.JournalBlock;
import dev.waypost.store.segment.Segment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The journal and its search index as of one moment, for use by one thread. History is the contiguous run of unpacked
 * segments at the journal's end. Older segments still hold live messages, but not their facts.
 */
public final class HistorySnapshot {
    private static final int CACHED_BLOCKS = 8;

    private final Store store;
    private final List<SegmentIndex> indexes;
    private final long end;
    private final List<Segment> olderSegments;
    private final List<SegmentIndex> olderIndexes;
    private final BooleanSupplier isRunning;
    private final Consumer<Segment> whenDamaged;
    private final Map<IndexBlock, List<TimedFact>> cachedFacts = new LruCache<>(CACHED_BLOCKS);

    HistorySnapshot(
            Store store,
            List<SegmentIndex> indexes,
            long end,
            List<Segment> olderSegments,
            List<SegmentIndex> olderIndexes,
            BooleanSupplier isRunning,
            Consumer<Segment> whenDamaged) {
        this.whenDamaged = whenDamaged;
        this.store = store;
        this.indexes = indexes;
        this.end = end;
        this.olderSegments = olderSegments;
        this.olderIndexes = olderIndexes;
        this.isRunning = isRunning;
    }

    /** The address at which history begins. */
    public long start() {
        return indexes.isEmpty() ? end : indexes.get(0).segment().base();
    }

    public long end() {
        return end;
    }

    /** The blocks that have any of the terms and begin before a position, newest first. The stream is lazy. */
    public Stream<SegmentBlock> blocksWith(Collection<Long> terms, long before) {
        return IntStream.range(0, indexes.size())
                .mapToObj(i -> indexes.get(indexes.size() - 1 - i))
                .filter(index -> index.segment().base() < before)
                .flatMap(index -> terms.stream()
                        .flatMap(term -> index.blocksWith(term).stream())
                        .distinct()
                        .filter(block -> block.journalBlock().start() < before)
                        .sorted(Comparator.comparingLong(
                                block -> -block.journalBlock().start()))
                        .map(block -> new SegmentBlock(index, block)));
    }

    /** Visits the facts of all blocks with a term, oldest first. */
    public void forEachInBlocksWith(long term, Consumer<TimedFact> visitor) {
        indexes.forEach(index -> forEachInBlocksWith(index, term, visitor));
    }

    /** Visits at least the facts about the messages in an address's granule, oldest first. */
    public void forEachInGranuleOf(long address, Consumer<TimedFact> visitor) {
        long term = IndexTerm.GRANULE.of(IndexTerm.granuleOf(address));
        indexes.stream()
                .filter(index -> index.mayMention(address))
                .forEach(index -> forEachInBlocksWith(index, term, visitor));
    }

    /** A block's facts, oldest first. */
    public List<TimedFact> read(SegmentBlock found) {
        return cachedFacts.computeIfAbsent(
                found.block(), block -> read(found.index().segment(), block.journalBlock()));
    }

    /**
     * The ranges of addresses before history in which a message with one of these terms may be stored. With no terms,
     * all that are left.
     */
    public AddressRanges olderRanges(Collection<Long> terms) {
        NavigableMap<Long, Long> ranges = new TreeMap<>();
        Set<Long> indexed =
                olderIndexes.stream().map(index -> index.segment().base()).collect(Collectors.toSet());
        olderSegments.stream()
                .filter(segment -> terms.isEmpty() || !indexed.contains(segment.base()))
                .forEach(segment ->
                        ranges.put(segment.base(), Math.min(start(), Math.max(segment.end(), segment.base() + 1))));
        for (SegmentIndex index : olderIndexes) {
            terms.forEach(term -> index.blocksWith(term)
                    .forEach(block -> ranges.merge(
                            block.lowestMessageAddress(), block.journalBlock().end(), Math::max)));
        }
        long furthest = 0;
        for (Map.Entry<Long, Long> range : ranges.entrySet()) {
            furthest = Math.max(furthest, range.getValue());
            range.setValue(furthest);
        }
        return new AddressRanges(ranges);
    }

    private void forEachInBlocksWith(SegmentIndex index, long term, Consumer<TimedFact> visitor) {
        index.blocksWith(term)
                .forEach(block -> read(new SegmentBlock(index, block)).forEach(visitor));
    }

    private List<TimedFact> read(Segment segment, JournalBlock journalBlock) {
        if (!isRunning.getAsBoolean()) {
            throw ReplyCode.INTERNAL_ERROR.because("the broker has stopped");
        }
        List<TimedFact> facts = new ArrayList<>();
        try {
            journalBlock.readFacts(store.disk(), segment, (position, atMillis, kind, in) -> {
                Fact fact = TimedFact.decode(kind, in);
                if (fact != null) {
                    facts.add(new TimedFact(position, atMillis, fact));
                }
            });
        } catch (StoreException failure) {
            // Compaction may have taken the oldest segment during the read. Its facts are then simply unknown.
            if (store.segments().hasUnpacked(segment.base())) {
                whenDamaged.accept(segment);
                throw new StaleSnapshotException(failure);
            }
        }
        return facts;
    }

    public record SegmentBlock(SegmentIndex index, IndexBlock block) {}

    /** Ranges that may overlap. Each end is the highest so far, so a lookup needs only the nearest start. */
    public record AddressRanges(NavigableMap<Long, Long> endsByStart) {
        public boolean isEmpty() {
            return endsByStart.isEmpty();
        }

        public boolean contains(long address) {
            Map.Entry<Long, Long> range = endsByStart.floorEntry(address);
            return range != null && address < range.getValue();
        }
    }
}
