package dev.waypost.history.index;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.FactHeader;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.store.Store;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.journal.BlockScanner;
import dev.waypost.store.journal.JournalBlock;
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
final class SegmentIndexBuilder {
    private final BlobReader blobs;
    private final BlockScanner scanner;
    private final List<IndexBlock> blocks = new ArrayList<>();
    /** The sorted terms of each block. */
    private final List<long[]> termsOfBlocks = new ArrayList<>();

    private final LongHashSet terms = new LongHashSet();
    private final LongHashSet regions = new LongHashSet();
    private final long base;
    private long lowestMessageAddress = Long.MAX_VALUE;
    private long lastGranule = TimedFact.NONE;
    private long lastQueue = TimedFact.NONE;
    private MessageAnnotations.@Nullable PendingRoute lastPendingRoute;

    SegmentIndexBuilder(Store store, Segment segment) {
        this.blobs = store.blobs();
        this.scanner = new BlockScanner(store.disk(), segment.base(), store.damage());
        this.base = segment.base();
    }

    long base() {
        return base;
    }

    /** Reads up to the segment's present end, and returns the index so far. */
    InMemoryIndex advance(Segment grown) {
        scanner.advance(grown, this::read, this::finishBlock);
        List<IndexBlock> allBlocks = new ArrayList<>(blocks);
        List<long[]> allTerms = new ArrayList<>(termsOfBlocks);
        allBlocks.add(blockOf(scanner.openBlock()));
        allTerms.add(sortedTerms());
        return new InMemoryIndex(grown, allBlocks, allTerms, Set.copyOf(regions));
    }

    private void finishBlock(JournalBlock journalBlock) {
        blocks.add(blockOf(journalBlock));
        termsOfBlocks.add(sortedTerms());
        terms.clear();
        lowestMessageAddress = Long.MAX_VALUE;
        lastGranule = TimedFact.NONE;
        lastQueue = TimedFact.NONE;
    }

    private IndexBlock blockOf(JournalBlock journalBlock) {
        return new IndexBlock(journalBlock, Math.min(lowestMessageAddress, journalBlock.start()));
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
            case ENQUEUED -> read(FactHeader.ofEnqueued(in));
            case MOVED -> read(FactHeader.ofMoved(in));
            default -> read(TimedFact.decode(kind, in));
        }
    }

    private void read(FactHeader header) {
        add(header.address(), header.queueId(), header.cause() == null ? null : RareEvent.of(header.cause()));
    }

    private void read(@Nullable Fact fact) {
        if (fact != null) {
            add(TimedFact.messageAddressOf(fact), TimedFact.queueIdOf(fact), RareEvent.of(fact));
            addTermsOf(fact);
        }
    }

    private void add(long message, long queue, @Nullable RareEvent rareEvent) {
        if (message != TimedFact.NONE && IndexTerm.granuleOf(message) != lastGranule) {
            lastGranule = IndexTerm.granuleOf(message);
            terms.add(IndexTerm.GRANULE.of(lastGranule));
            regions.add(InMemoryIndex.regionOf(message));
        }
        if (queue != TimedFact.NONE && queue != lastQueue) {
            lastQueue = queue;
            terms.add(IndexTerm.QUEUE.of(queue));
        }
        if (rareEvent != null) {
            terms.add(rareEvent.term());
        }
    }

    private void addTermsOf(Fact fact) {
        if (fact instanceof HistoryNote.Published published) {
            readMessage(published.hostId(), published.message());
        } else if (fact instanceof HistoryNote.Copied copied) {
            readMessage(copied.hostId(), copied.copy());
        } else if ((fact instanceof HistoryNote.Delayed || fact instanceof HistoryNote.Prepared)
                && lastPendingRoute != null) {
            lastPendingRoute.queueIds().forEach(queueId -> terms.add(IndexTerm.QUEUE.of(queueId)));
        } else if (fact instanceof HistoryNote.CancelRequested asked) {
            terms.add(IndexTerm.CANCELLED_ID.of(asked.idHash()));
        } else if (fact instanceof HistoryNote.PrivacyEnded ended) {
            terms.add(IndexTerm.PRIVACY_ENDED.of(ended.queueId()));
        } else if (fact instanceof MessageFacts.QueuePurged purged) {
            terms.add(IndexTerm.EMPTIED.of(purged.queueId()));
        } else if (fact instanceof MessageFacts.QueueDeleted deleted) {
            terms.add(IndexTerm.EMPTIED.of(deleted.queueId()));
            terms.add(IndexTerm.FORMER_NAME.of(deleted.name()));
        } else if (fact instanceof MessageFacts.VirtualHostDeleted deleted) {
            terms.add(IndexTerm.FORMER_NAME.of(deleted.name()));
        }
    }

    private void readMessage(long hostId, Extent blob) {
        terms.add(IndexTerm.HOST.of(hostId));
        lowestMessageAddress = Math.min(lowestMessageAddress, blob.address());
        ByteBuffer stored = scanner.blobInCurrentBatch(blob);
        if (stored == null) {
            byte[] read = blobs.readIfPresent(blob);
            if (read == null) {
                return;
            }
            stored = ByteBuffer.wrap(read);
        }
        Message message = Message.withoutBody(stored);
        lastPendingRoute = message.annotations().pendingRoute();
        // A migrated dead letter died at another broker, so this journal has no fact of its dead-lettering.
        if (message.annotations().deadLettered()) {
            terms.add(RareEvent.DIED.term());
        }
        terms.add(IndexTerm.EXCHANGE.of(message.exchange()));
        add(IndexTerm.ID, message.properties().bytes(MessageProperty.MESSAGE_ID));
        add(IndexTerm.CORRELATION, message.properties().bytes(MessageProperty.CORRELATION_ID));
        add(IndexTerm.KEY, message.orderKey());
        if (!message.annotations().transactionId().isEmpty()) {
            terms.add(IndexTerm.TRANSACTION.of(message.annotations().transactionId()));
        }
    }

    private void add(IndexTerm term, byte @Nullable [] value) {
        if (value != null) {
            terms.add(term.of(value));
        }
    }

    /**
     * The index of what has been read so far.
     *
     * @param regions the 16 MiB address ranges of the messages that the segment's facts are about
     */
    record InMemoryIndex(Segment segment, List<IndexBlock> blocks, List<long[]> terms, Set<Long> regions)
            implements SegmentIndex {
        private static final int REGION_BITS = 24;

        static long regionOf(long address) {
            return address >>> REGION_BITS;
        }

        @Override
        public List<IndexBlock> blocksWith(long term) {
            return IntStream.range(0, blocks.size())
                    .filter(i -> Arrays.binarySearch(terms.get(i), term) >= 0)
                    .mapToObj(blocks::get)
                    .toList();
        }

        @Override
        public boolean mayMention(long address) {
            return regions.contains(regionOf(address));
        }
    }
}
