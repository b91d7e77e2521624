package dev.waypost.history.search;

import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.history.index.HistorySnapshot;
import dev.waypost.history.index.HistorySnapshot.AddressRanges;
import dev.waypost.history.index.TimedFact;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageState;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.history.trace.StoredMessage;
import dev.waypost.store.journal.JournalBlock;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/**
 * One search of one shard: visits the messages that match a filter, newest first, in history and then in the queues. A
 * message that has been on several shards is visited on one of them.
 */
public final class MessageSearch {
    private static final int FIRST_BATCH_SIZE = 1024;
    private static final int MAX_BATCH_SIZE = 65_536;
    /** Walking a deep backlog may use up the search's time. At least this many messages are examined after a walk. */
    private static final int MIN_AFTER_A_WALK = 512;

    private final HistoryReader reader;
    private final int shard;
    private final HistorySnapshot snapshot;
    private final SearchFilter filter;
    private final Visitor visitor;
    private final BooleanSupplier mayContinue;
    private final SearchPlan plan;
    private SearchCursor cursor;
    private long liveExamined;

    public interface Visitor {
        /** Returns whether to go on. The cursor is the one from which a later search would. */
        boolean visit(MessageTrace trace, SearchCursor after);
    }

    private MessageSearch(
            HistoryReader reader,
            int shard,
            SearchFilter filter,
            SearchCursor from,
            Visitor visitor,
            BooleanSupplier mayContinue) {
        this.reader = reader;
        this.shard = shard;
        this.snapshot = reader.snapshot(shard);
        this.filter = filter;
        this.visitor = visitor;
        this.mayContinue = mayContinue;
        this.plan = SearchPlan.of(filter, reader);
        this.cursor = from;
    }

    /** Visits matches while both callbacks return true. Returns the cursor to continue from, or null at the end. */
    public static @Nullable SearchCursor run(
            HistoryReader reader,
            int shard,
            SearchFilter filter,
            SearchCursor from,
            Visitor visitor,
            BooleanSupplier mayContinue) {
        MessageSearch search = new MessageSearch(reader, shard, filter, from, visitor, mayContinue);
        return search.runToEnd() ? null : search.cursor;
    }

    private boolean runToEnd() {
        MessageState state = filter.state();
        ListedMessage.Status status = state == null ? null : state.status();
        if (status != null && filter.identifyingTerms().isEmpty()) {
            // Live messages are few among the settled ones, so they are found faster in the queues than in history.
            return searchQueues(Set.of(status), address -> address < snapshot.end(), stored -> true);
        }
        if (!cursor.amongLive() && !searchHistory()) {
            return false;
        }
        AddressRanges older = snapshot.olderRanges(filter.identifyingTerms());
        return older.isEmpty()
                || searchQueues(
                        EnumSet.allOf(ListedMessage.Status.class),
                        older::contains,
                        stored -> !wasFoundInHistory(stored));
    }

    /** History may reach an old message through a copy, and still not show the queue in which the original waits. */
    private boolean wasFoundInHistory(StoredMessage stored) {
        MessageTrace trace = reader.traceOf(stored, List.of());
        return trace != null && anchorOf(trace) != TimedFact.NONE && filter.matches(trace);
    }

    private boolean searchHistory() {
        return snapshot.blocksWith(plan.terms(), cursor.below())
                .filter(found -> isInTime(found.block().journalBlock()))
                .allMatch(this::read);
    }

    private boolean isInTime(JournalBlock journalBlock) {
        return journalBlock.latestMillis() >= filter.fromMillis()
                && (!plan.isAtPublish() || journalBlock.earliestMillis() <= filter.toMillis());
    }

    private boolean read(HistorySnapshot.SegmentBlock found) {
        List<Candidate> candidates = new ArrayList<>();
        for (TimedFact timed : snapshot.read(found)) {
            Extent blob = timed.position() < cursor.below() && plan.selects().test(timed.fact()) ? blobOf(timed) : null;
            if (blob != null) {
                candidates.add(new Candidate(timed.position(), blob));
            }
        }
        Collections.reverse(candidates);
        boolean wasRead = reader.messages().forEach(candidates, Candidate::blob, (candidate, stored) -> {
            cursor = new SearchCursor(false, candidate.position());
            return visitIfMatching(stored, List.of(), trace -> anchorOf(trace) == candidate.position())
                    && mayContinue.getAsBoolean();
        });
        if (wasRead) {
            cursor = new SearchCursor(false, found.block().journalBlock().start());
        }
        return wasRead && mayContinue.getAsBoolean();
    }

    private @Nullable Extent blobOf(TimedFact timed) {
        Extent own = timed.blob();
        if (own != null && !reader.isOld(own.address())) {
            return own;
        }
        List<TimedFact> related = reader.factFinder().about(TimedFact.messageAddressOf(timed.fact()));
        // A message that is older than history is compacted away once a copy has replaced it, so prefer the copy.
        return related.stream()
                .map(other -> TimedFact.blobStoredBy(other.fact()))
                .filter(Objects::nonNull)
                .reduce((earlier, later) -> reader.isOld(earlier.address()) ? later : earlier)
                .or(() -> related.stream()
                        .map(TimedFact::blob)
                        .filter(Objects::nonNull)
                        .findFirst())
                .orElse(own);
    }

    /**
     * The position of the one fact at which the search reports this message. Facts about an old copy rank last, since a
     * trace that is built from another copy lacks them.
     */
    private long anchorOf(MessageTrace trace) {
        long origin = trace.message().annotations().originalAddress(trace.blob().address());
        LongPredicate isOldCopy = address -> address != origin && reader.isOld(address);
        return trace.facts().stream()
                .filter(timed -> plan.leadsTo(timed.fact(), trace))
                .min(Comparator.comparing(timed -> isOldCopy.test(TimedFact.messageAddressOf(timed.fact()))))
                .map(TimedFact::position)
                .orElse(TimedFact.NONE);
    }

    /** Live messages are not sorted by address, so each walk of the queues picks the next batch of the newest. */
    private boolean searchQueues(
            Set<ListedMessage.Status> statuses, LongPredicate wanted, Predicate<StoredMessage> isNew) {
        cursor = cursor.amongLive() ? cursor : new SearchCursor(true, Long.MAX_VALUE);
        LongHashSet seen = new LongHashSet();
        for (int size = FIRST_BATCH_SIZE; ; size = Math.min(4 * size, MAX_BATCH_SIZE)) {
            NavigableMap<Long, List<ListedMessage>> batch =
                    newest(reader.listMessages(shard, filter.queue(), statuses), wanted, size);
            BiPredicate<List<ListedMessage>, StoredMessage> examine = (locations, stored) -> {
                cursor = new SearchCursor(true, stored.blob().address());
                Predicate<MessageTrace> isFirstHit = trace -> !hasLeft(locations, trace)
                        && !isOnEarlierShard(trace)
                        && isNew.test(stored)
                        && seen.add(stored.origin());
                return visitIfMatching(stored, locations, isFirstHit)
                        && (++liveExamined < MIN_AFTER_A_WALK || mayContinue.getAsBoolean());
            };
            List<List<ListedMessage>> newestFirst =
                    List.copyOf(batch.descendingMap().values());
            boolean wasRead = reader.messages()
                    .forEach(newestFirst, all -> all.get(0).entry().extent(), examine);
            if (!wasRead || batch.size() < size) {
                return wasRead;
            }
            cursor = new SearchCursor(true, batch.firstKey());
        }
    }

    private boolean isOnEarlierShard(MessageTrace trace) {
        return filter.queue() == null
                && filter.state() != null
                && trace.firstShards().getOrDefault(filter.state(), shard) < shard;
    }

    /** A timer still lists a message that was released early. That message is found in its queue instead. */
    private static boolean hasLeft(List<ListedMessage> locations, MessageTrace trace) {
        return locations.stream().allMatch(listed -> listed.status() == ListedMessage.Status.DELAYED)
                && trace.state() != MessageState.DELAYED
                && trace.state() != MessageState.CANCELLED;
    }

    private NavigableMap<Long, List<ListedMessage>> newest(MessageListing listing, LongPredicate wanted, int size) {
        NavigableMap<Long, List<ListedMessage>> byAddress = new TreeMap<>();
        listing.forEach(listed -> {
            long address = listed.entry().address();
            if (address < cursor.below()
                    && (byAddress.size() < size || address >= byAddress.firstKey())
                    && listed.entry().enteredAtMillis() >= filter.fromMillis()
                    && wanted.test(address)) {
                byAddress.computeIfAbsent(address, unused -> new ArrayList<>(1)).add(listed);
                if (byAddress.size() > size) {
                    byAddress.pollFirstEntry();
                }
            }
            return reader.broker().isRunning();
        });
        return byAddress;
    }

    /** Returns whether to continue. */
    private boolean visitIfMatching(
            StoredMessage stored, List<ListedMessage> locations, Predicate<MessageTrace> isNew) {
        MessageTrace trace =
                filter.matches(stored.message(), reader.messages()) ? reader.traceOf(stored, locations) : null;
        return trace == null || !filter.matches(trace) || !isNew.test(trace) || visitor.visit(trace, cursor);
    }

    private record Candidate(long position, Extent blob) {}
}
