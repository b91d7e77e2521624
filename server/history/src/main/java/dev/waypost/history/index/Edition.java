package dev.waypost.history.index;

import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.store.Store;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.Stretch;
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
public final class Edition {
    private static final int CACHED_CHAPTERS = 8;

    private final Store store;
    private final List<Volume> volumes;
    private final long end;
    private final List<Segment> olderSegments;
    private final List<Volume> olderVolumes;
    private final BooleanSupplier isRunning;
    private final Consumer<Segment> whenDamaged;
    private final Map<Chapter, List<Trace>> chapters = new Recent<>(CACHED_CHAPTERS);

    Edition(
            Store store,
            List<Volume> volumes,
            long end,
            List<Segment> olderSegments,
            List<Volume> olderVolumes,
            BooleanSupplier isRunning,
            Consumer<Segment> whenDamaged) {
        this.whenDamaged = whenDamaged;
        this.store = store;
        this.volumes = volumes;
        this.end = end;
        this.olderSegments = olderSegments;
        this.olderVolumes = olderVolumes;
        this.isRunning = isRunning;
    }

    /** The address at which history begins. */
    public long start() {
        return volumes.isEmpty() ? end : volumes.get(0).segment().base();
    }

    public long end() {
        return end;
    }

    /** The blocks that have any of the terms and begin before a position, newest first. The stream is lazy. */
    public Stream<Passage> passagesWith(Collection<Long> terms, long before) {
        return IntStream.range(0, volumes.size())
                .mapToObj(i -> volumes.get(volumes.size() - 1 - i))
                .filter(volume -> volume.segment().base() < before)
                .flatMap(volume -> terms.stream()
                        .flatMap(term -> volume.chaptersWith(term).stream())
                        .distinct()
                        .filter(chapter -> chapter.stretch().start() < before)
                        .sorted(Comparator.comparingLong(
                                chapter -> -chapter.stretch().start()))
                        .map(chapter -> new Passage(volume, chapter)));
    }

    /** Visits the facts of all blocks with a term, oldest first. */
    public void forEachNear(long term, Consumer<Trace> visitor) {
        volumes.forEach(volume -> forEachNear(volume, term, visitor));
    }

    /** Visits at least the facts about the messages in an address's granule, oldest first. */
    public void forEachAround(long address, Consumer<Trace> visitor) {
        long term = Term.GRANULE.of(Term.granuleOf(address));
        volumes.stream()
                .filter(volume -> volume.mayMention(address))
                .forEach(volume -> forEachNear(volume, term, visitor));
    }

    /** A block's facts, oldest first. */
    public List<Trace> read(Passage passage) {
        return chapters.computeIfAbsent(
                passage.chapter(), chapter -> read(passage.volume().segment(), chapter.stretch()));
    }

    /**
     * The ranges of addresses before history in which a message with one of these terms may be stored. With no terms,
     * all that are left.
     */
    public Ranges olderRanges(Collection<Long> terms) {
        NavigableMap<Long, Long> ranges = new TreeMap<>();
        Set<Long> indexed =
                olderVolumes.stream().map(volume -> volume.segment().base()).collect(Collectors.toSet());
        olderSegments.stream()
                .filter(segment -> terms.isEmpty() || !indexed.contains(segment.base()))
                .forEach(segment ->
                        ranges.put(segment.base(), Math.min(start(), Math.max(segment.end(), segment.base() + 1))));
        for (Volume volume : olderVolumes) {
            terms.forEach(term -> volume.chaptersWith(term)
                    .forEach(chapter -> ranges.merge(
                            chapter.firstStored(), chapter.stretch().end(), Math::max)));
        }
        return new Ranges(ranges);
    }

    private void forEachNear(Volume volume, long term, Consumer<Trace> visitor) {
        volume.chaptersWith(term)
                .forEach(chapter -> read(new Passage(volume, chapter)).forEach(visitor));
    }

    private List<Trace> read(Segment segment, Stretch stretch) {
        if (!isRunning.getAsBoolean()) {
            throw ReplyCode.INTERNAL_ERROR.because("the broker has stopped");
        }
        List<Trace> traces = new ArrayList<>();
        try {
            stretch.readFacts(store.disk(), segment, (position, atMillis, kind, in) -> {
                Fact<?> fact = Trace.decode(kind, in);
                if (fact != null) {
                    traces.add(new Trace(position, atMillis, fact));
                }
            });
        } catch (StoreException failure) {
            // Compaction may have taken the oldest segment during the read. Its facts are then simply unknown.
            if (store.segments().isWhole(segment.base())) {
                whenDamaged.accept(segment);
                throw new Outdated(failure);
            }
        }
        return traces;
    }

    public record Passage(Volume volume, Chapter chapter) {}
}
