package dev.waypost.history.trace;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.history.index.HistorySnapshot;
import dev.waypost.history.index.IndexTerm;
import dev.waypost.history.index.LruCache;
import dev.waypost.history.index.SizedLruCache;
import dev.waypost.history.index.TimedFact;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * Finds and caches the facts about messages. It reads those of a whole granule of addresses together, so a scan of
 * neighbouring messages reads each fact once.
 */
public final class FactFinder {
    /** A trace visits a granule for each time that its message was sent again, so many small ones must fit. */
    private static final int CACHED_GRANULES_BYTES = 16 << 20;
    /** If a granule's facts exceed this, only those of the requested message are kept. */
    private static final int MAX_GRANULE_BYTES = 4 << 20;
    /** Roughly the heap that a decoded fact takes, without its error text. */
    private static final int FACT_BYTES = 256;

    private static final int CACHED_QUEUES = 4096;
    /** A message requeued in a loop has any number of facts. For each queue, this many first and last are kept. */
    private static final int KEPT_AT_EACH_END = 100;

    private static final int DROP_MIDDLE_EVERY = 512;

    private final List<HistorySnapshot> snapshots;
    private final SizedLruCache<Long, Granule> granules =
            new SizedLruCache<>(CACHED_GRANULES_BYTES, Granule::keptBytes);
    private final Map<Long, List<TimedFact>> purgesAndDeletions = new LruCache<>(CACHED_QUEUES);
    private final Map<Long, List<TimedFact>> privacyNotes = new LruCache<>(CACHED_QUEUES);
    private final Map<String, List<Long>> formerQueues = new LruCache<>(CACHED_QUEUES);
    private final Map<String, List<TimedFact>> hostDeletions = new HashMap<>();

    FactFinder(List<HistorySnapshot> snapshots) {
        this.snapshots = snapshots;
    }

    /** The facts about the message at an address. All lists of this class are by shard, and then oldest first. */
    public List<TimedFact> about(long address) {
        return factsOf(address).facts;
    }

    /** How many facts {@link #about} leaves out of the middle. */
    long omittedAbout(long address) {
        return factsOf(address).omitted;
    }

    /** The purges of a queue, and its deletion, which every shard records. */
    List<TimedFact> purgesAndDeletionOf(long queueId) {
        Predicate<Fact> empties = fact -> fact.equals(new MessageFacts.QueuePurged(queueId))
                || (fact instanceof MessageFacts.QueueDeleted deleted && deleted.queueId() == queueId);
        return purgesAndDeletions.computeIfAbsent(queueId, unused -> matching(IndexTerm.EMPTIED.of(queueId), empties));
    }

    List<TimedFact> privacyNotesOf(long queueId) {
        Predicate<Fact> isNote = fact -> fact instanceof HistoryNote.PrivacyEnded ended && ended.queueId() == queueId;
        return privacyNotes.computeIfAbsent(queueId, unused -> matching(IndexTerm.PRIVACY_ENDED.of(queueId), isNote));
    }

    List<TimedFact> cancellationsOf(IdHash id) {
        return matching(
                IndexTerm.CANCELLED_ID.of(id.high()),
                fact -> fact instanceof HistoryNote.CancelRequested asked && asked.idHash() == id.high());
    }

    /** Whether a virtual host of this name was deleted after a position, so the facts there are an earlier host's. */
    boolean wasHostDeletedAfter(long position, String host) {
        Fact deletion = new MessageFacts.VirtualHostDeleted(host);
        List<TimedFact> found = hostDeletions.computeIfAbsent(
                host, unused -> matching(IndexTerm.FORMER_NAME.of(host), deletion::equals));
        return found.stream().anyMatch(timed -> timed.follows(position));
    }

    /** The ids of the deleted queues that had this name. The cache ignores the host, since a reader has only one. */
    List<Long> formerQueues(String host, String name) {
        Predicate<Fact> hadName = fact -> fact instanceof MessageFacts.QueueDeleted deleted
                && deleted.host().equals(host)
                && deleted.name().equals(name);
        return formerQueues.computeIfAbsent(
                name,
                unused -> matching(IndexTerm.FORMER_NAME.of(name), hadName).stream()
                        .map(timed -> ((MessageFacts.QueueDeleted) timed.fact()).queueId())
                        .distinct()
                        .toList());
    }

    private List<TimedFact> matching(long term, Predicate<Fact> wanted) {
        List<TimedFact> found = new ArrayList<>();
        for (HistorySnapshot snapshot : snapshots) {
            snapshot.forEachInBlocksWith(term, timed -> {
                if (wanted.test(timed.fact())) {
                    found.add(timed);
                }
            });
        }
        return found;
    }

    private MessageFactList factsOf(long address) {
        Granule granule = granules.get(IndexTerm.granuleOf(address));
        if (granule == null || !granule.covers(address)) {
            granule = new Granule(address);
            for (HistorySnapshot snapshot : snapshots) {
                snapshot.forEachInGranuleOf(address, granule::add);
            }
            granules.put(IndexTerm.granuleOf(address), granule);
        }
        MessageFactList messageFacts =
                Objects.requireNonNullElseGet(granule.byMessage.get(address), MessageFactList::new);
        messageFacts.dropMiddle();
        return messageFacts;
    }

    private static final class Granule {
        final Long2ObjectHashMap<MessageFactList> byMessage = new Long2ObjectHashMap<>();
        private final long wanted;
        private long sizeBytes;

        Granule(long wanted) {
            this.wanted = wanted;
        }

        long keptBytes() {
            return Math.min(FACT_BYTES + sizeBytes, MAX_GRANULE_BYTES);
        }

        boolean covers(long address) {
            return address == wanted
                    || (sizeBytes <= MAX_GRANULE_BYTES && IndexTerm.granuleOf(address) == IndexTerm.granuleOf(wanted));
        }

        void add(TimedFact timed) {
            long message = TimedFact.messageAddressOf(timed.fact());
            if (message != TimedFact.NONE && covers(message)) {
                byMessage
                        .computeIfAbsent(message, unused -> new MessageFactList())
                        .add(timed);
                sizeBytes += FACT_BYTES
                        + (timed.fact() instanceof MessageFacts.Moved move
                                ? move.reason().error().length()
                                : 0);
                if (sizeBytes > MAX_GRANULE_BYTES && byMessage.size() > 1) {
                    List.copyOf(byMessage.keySet()).stream()
                            .filter(other -> other != wanted)
                            .forEach(byMessage::remove);
                }
            }
        }
    }

    private static final class MessageFactList {
        final List<TimedFact> facts = new ArrayList<>(4);
        long omitted;

        void add(TimedFact timed) {
            facts.add(timed);
            if (facts.size() % DROP_MIDDLE_EVERY == 0) {
                dropMiddle();
            }
        }

        void dropMiddle() {
            if (facts.size() <= 2 * KEPT_AT_EACH_END) {
                return;
            }
            Set<Long> dropped = facts.stream()
                    .collect(Collectors.groupingBy(timed -> TimedFact.queueIdOf(timed.fact())))
                    .values()
                    .stream()
                    .filter(ofQueue -> ofQueue.size() > 2 * KEPT_AT_EACH_END)
                    .flatMap(ofQueue -> ofQueue.subList(KEPT_AT_EACH_END, ofQueue.size() - KEPT_AT_EACH_END).stream())
                    .map(TimedFact::position)
                    .collect(Collectors.toSet());
            facts.removeIf(timed -> dropped.contains(timed.position()));
            omitted += dropped.size();
        }
    }
}
