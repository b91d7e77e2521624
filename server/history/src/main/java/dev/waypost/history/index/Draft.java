package dev.waypost.history.index;

import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.queue.Gist;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.topology.TopologyFacts;
import dev.waypost.store.Store;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.journal.SegmentScan;
import dev.waypost.store.journal.Stretch;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.Segment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/** Builds one segment's search index in memory, while the segment grows. */
final class Draft {
    private final BlobReader blobs;
    private final SegmentScan scan;
    private final List<Chapter> chapters = new ArrayList<>();
    /** The sorted terms of each block. */
    private final List<long[]> termsOfChapters = new ArrayList<>();

    private final LongHashSet terms = new LongHashSet();
    private final LongHashSet regions = new LongHashSet();
    private Segment segment;
    private long firstStored = Long.MAX_VALUE;
    private long lastGranule = Trace.NONE;
    private long lastQueue = Trace.NONE;
    private Notes.@Nullable Hold lastHold;

    Draft(Store store, Segment segment) {
        this.blobs = store.blobs();
        this.scan = new SegmentScan(store.disk(), segment.base(), store.damage());
        this.segment = segment;
    }

    long base() {
        return segment.base();
    }

    /** Reads up to the segment's present end, and returns the index so far. */
    Contents advance(Segment grown) {
        segment = grown;
        scan.advance(grown, this::read, this::complete);
        List<Chapter> allChapters = new ArrayList<>(chapters);
        List<long[]> allTerms = new ArrayList<>(termsOfChapters);
        allChapters.add(chapterOf(scan.rest()));
        allTerms.add(sortedTerms());
        return new Contents(grown, allChapters, allTerms, Set.copyOf(regions));
    }

    private void complete(Stretch stretch) {
        chapters.add(chapterOf(stretch));
        termsOfChapters.add(sortedTerms());
        terms.clear();
        firstStored = Long.MAX_VALUE;
        lastGranule = Trace.NONE;
        lastQueue = Trace.NONE;
    }

    private Chapter chapterOf(Stretch stretch) {
        return new Chapter(stretch, Math.min(firstStored, stretch.start()));
    }

    private long[] sortedTerms() {
        long[] sorted = new long[terms.size()];
        LongHashSet.LongIterator next = terms.iterator();
        Arrays.setAll(sorted, unused -> next.nextValue());
        Arrays.sort(sorted);
        return sorted;
    }

    private void read(int kind, Decoder in) {
        switch (FactKind.of(kind)) {
            case ENQUEUED -> read(Gist.ofEnqueued(in));
            case MOVED -> read(Gist.ofMoved(in));
            default -> read(Trace.decode(kind, in));
        }
    }

    private void read(Gist gist) {
        add(gist.address(), gist.queueId(), gist.cause() == null ? null : Mark.of(gist.cause()));
    }

    private void read(@Nullable Fact<?> fact) {
        if (fact != null) {
            add(Trace.subjectOf(fact), Trace.queueOf(fact), Mark.of(fact));
            readParticulars(fact);
        }
    }

    private void add(long subject, long queue, @Nullable Mark mark) {
        if (subject != Trace.NONE && Term.granuleOf(subject) != lastGranule) {
            lastGranule = Term.granuleOf(subject);
            terms.add(Term.GRANULE.of(lastGranule));
            regions.add(Contents.regionOf(subject));
        }
        if (queue != Trace.NONE && queue != lastQueue) {
            lastQueue = queue;
            terms.add(Term.QUEUE.of(queue));
        }
        if (mark != null) {
            terms.add(mark.term());
        }
    }

    private void readParticulars(Fact<?> fact) {
        if (fact instanceof Note.Published published) {
            readMessage(published.hostId(), published.message());
        } else if (fact instanceof Note.Copied copied) {
            readMessage(copied.hostId(), copied.copy());
        } else if ((fact instanceof Note.Delayed || fact instanceof Note.Prepared) && lastHold != null) {
            lastHold.queueIds().forEach(queueId -> terms.add(Term.QUEUE.of(queueId)));
        } else if (fact instanceof Note.CancelAsked asked) {
            terms.add(Term.CANCELLED_ID.of(asked.idHash()));
        } else if (fact instanceof Note.PrivacyEnded ended) {
            terms.add(Term.PRIVACY_ENDED.of(ended.queueId()));
        } else if (fact instanceof QueueFacts.Purged purged) {
            terms.add(Term.EMPTIED.of(purged.queueId()));
        } else if (fact instanceof QueueFacts.Deleted deleted) {
            terms.add(Term.EMPTIED.of(deleted.queueId()));
            terms.add(Term.FORMER_NAME.of(deleted.name()));
        } else if (fact instanceof TopologyFacts.HostDeleted deleted) {
            terms.add(Term.FORMER_NAME.of(deleted.name()));
        }
    }

    private void readMessage(long hostId, Extent blob) {
        terms.add(Term.HOST.of(hostId));
        firstStored = Math.min(firstStored, blob.address());
        ByteBuffer stored = scan.blobAtHand(blob);
        if (stored == null) {
            byte[] read = blobs.readPresent(List.of(blob)).get(blob.address());
            if (read == null) {
                return;
            }
            stored = ByteBuffer.wrap(read);
        }
        Message message = Message.withoutBody(stored);
        lastHold = message.notes().hold();
        // A migrated dead letter died at another broker, so this journal has no fact of its dead-lettering.
        if (message.notes().deadLettered()) {
            terms.add(Mark.DIED.term());
        }
        terms.add(Term.EXCHANGE.of(message.exchange()));
        add(Term.ID, message.properties().bytes(Property.MESSAGE_ID));
        add(Term.CORRELATION, message.properties().bytes(Property.CORRELATION_ID));
        add(Term.KEY, Shelf.orderKeyIn(message));
        if (!message.notes().transactionId().isEmpty()) {
            terms.add(Term.TRANSACTION.of(message.notes().transactionId()));
        }
    }

    private void add(Term term, byte @Nullable [] value) {
        if (value != null) {
            terms.add(term.of(value));
        }
    }

    /**
     * The index of what has been read so far.
     *
     * @param regions the 16 MiB address ranges of the messages that the segment's facts are about
     */
    record Contents(Segment segment, List<Chapter> chapters, List<long[]> terms, Set<Long> regions) implements Volume {
        private static final int REGION_BITS = 24;

        static long regionOf(long address) {
            return address >>> REGION_BITS;
        }

        @Override
        public List<Chapter> chaptersWith(long term) {
            return IntStream.range(0, chapters.size())
                    .filter(i -> Arrays.binarySearch(terms.get(i), term) >= 0)
                    .mapToObj(chapters::get)
                    .toList();
        }

        @Override
        public boolean mayMention(long address) {
            return regions.contains(regionOf(address));
        }
    }
}
