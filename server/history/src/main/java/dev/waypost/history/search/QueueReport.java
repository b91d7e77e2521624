package dev.waypost.history.search;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.view.BlockedKey;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.ListedMessage.Status;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.api.view.QueueSummary;
import dev.waypost.history.index.IndexTerm;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageState;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.history.trace.StoredMessage;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexListing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reports a queue's oldest and slowest messages, blocked keys and dead letters to a user who may read the queue. */
public final class QueueReport {
    private static final int MAX_GROUPS = 200;
    private static final Set<Status> UNCONSUMED =
            EnumSet.of(Status.READY, Status.UNACKED, Status.RETRYING, Status.BLOCKED);

    private final HistoryReader reader;
    private final String queue;
    private final long queueId;
    private final int shard;
    private final BooleanSupplier hasTimeLeft;

    public QueueReport(HistoryReader reader, String queue, BooleanSupplier hasTimeLeft) {
        reader.permission().requireOnQueue(AccessRight.READ, queue);
        this.reader = reader;
        this.queue = queue;
        QueueSummary summary =
                reader.broker().callMetadata(admin -> admin.messages().requireQueue(reader.host(), queue));
        this.queueId = summary.id();
        this.shard = summary.shard();
        this.hasTimeLeft = hasTimeLeft;
    }

    public String queue() {
        return queue;
    }

    /** The messages that have been in the queue longest, and for how long. */
    public List<TimedTrace> oldest(int limit) {
        LongestSpans longest = new LongestSpans(limit);
        long nowMillis = reader.broker().nowMillis();
        for (MessageListing.Section section :
                reader.listMessages(shard, queue, UNCONSUMED).sections()) {
            // Messages that wait for a retry are not in order of age, so all of them are read.
            int[] ready = {0};
            section.forEach(
                    listed -> {
                        longest.offer(new Span(
                                listed.entry(), nowMillis - listed.entry().enteredAtMillis(), List.of(listed)));
                        return (listed.status() == Status.RETRYING && hasTimeLeft.getAsBoolean()) || ++ready[0] < limit;
                    },
                    outdated -> {});
        }
        return longest.traces();
    }

    /** The messages that took longest from entering the queue to their ack, of those acked since a time. */
    public Slowest slowest(int limit, long fromMillis) {
        LongestSpans longest = new LongestSpans(limit);
        long[] sinceMillis = {fromMillis};
        reader.snapshot(shard)
                .blocksWith(List.of(IndexTerm.QUEUE.of(queueId)), Long.MAX_VALUE)
                .takeWhile(found -> found.block().journalBlock().latestMillis() >= fromMillis)
                .takeWhile(found -> {
                    boolean inTime = hasTimeLeft.getAsBoolean();
                    sinceMillis[0] =
                            inTime ? fromMillis : found.block().journalBlock().latestMillis();
                    return inTime;
                })
                .flatMap(found -> reader.snapshot(shard).read(found).stream())
                .filter(timed -> timed.atMillis() >= fromMillis)
                .forEach(timed -> {
                    if (timed.fact() instanceof MessageFacts.Moved move && move.queueId() == queueId && isAck(move)) {
                        IndexEntry entry = move.queued().entry();
                        longest.offer(new Span(entry, timed.atMillis() - entry.enteredAtMillis(), List.of()));
                    }
                });
        return new Slowest(longest.traces(), sinceMillis[0]);
    }

    /** The order keys with the most messages waiting. */
    public List<KeyBacklog> stuckKeys(int limit) {
        List<KeyBacklog> keys = new ArrayList<>();
        for (BlockedKey stuck : reader.broker()
                .callShard(shard, admin -> admin.messages().mostBlockedKeys(reader.host(), queue, limit))) {
            Status holder = stuck.holder();
            IndexListing.Visitor<QueuedMessage> untilReadable = (offset, queued) -> {
                StoredMessage first = reader.messages().read(queued.entry().extent());
                if (first != null) {
                    keys.add(new KeyBacklog(
                            requireNonNull(first.message().orderKeyText()),
                            stuck.waiting().size(),
                            queued.entry().enteredAtMillis(),
                            holder == null ? MessageState.DEAD : MessageState.of(holder)));
                }
                return first == null;
            };
            stuck.waiting().forEach(untilReadable, outdated -> {});
        }
        return keys;
    }

    /** The queue's dead letters grouped by cause, the largest group first. */
    public DeathGroups deaths() {
        Map<DeadLetterReader.DeathCause, Group> groups = new HashMap<>();
        DeadLetterReader letters = new DeadLetterReader(reader, queue);
        letters.forEach(letter -> {
            long atMillis = letter.listed().entry().enteredAtMillis();
            DeadLetterReader.DeathCause general = letter.cause().generalized();
            if (groups.size() == MAX_GROUPS && !groups.containsKey(general)) {
                return false;
            }
            StoredMessage stored = letter.stored();
            long ref = reader.isOld(stored.origin()) ? stored.blob().address() : stored.origin();
            Group single = new Group(letter.cause(), letter.cause().error(), 1, atMillis, atMillis, ref);
            groups.merge(general, single, Group::plus);
            return hasTimeLeft.getAsBoolean();
        });
        return new DeathGroups(
                letters.queue().name(),
                groups.values().stream()
                        .sorted(Comparator.comparingLong(Group::count)
                                .reversed()
                                .thenComparingLong(Group::firstAtMillis))
                        .toList(),
                letters.queue().deadLetterCount());
    }

    /** A page of dead letters, in queue order. With a choice, the matches are counted for as long as there is time. */
    public DeadLetterPage letters(@Nullable Predicate<DeadLetterReader.DeathCause> choice, long offset, int limit) {
        DeadLetterReader letters = new DeadLetterReader(reader, queue);
        long nowMillis = reader.broker().nowMillis();
        List<Span> shown = new ArrayList<>();
        long[] count = {choice == null ? offset : 0};
        letters.forEach(count[0], letter -> {
            if ((choice == null || choice.test(letter.cause())) && ++count[0] > offset && shown.size() < limit) {
                IndexEntry entry = letter.listed().entry();
                shown.add(new Span(entry, nowMillis - entry.enteredAtMillis(), List.of(letter.listed())));
            }
            return choice == null ? shown.size() < limit : hasTimeLeft.getAsBoolean();
        });
        long total = letters.queue().deadLetterCount();
        return new DeadLetterPage(letters.queue().name(), tracesOf(shown), choice == null ? total : count[0], total);
    }

    private List<TimedTrace> tracesOf(List<Span> spans) {
        List<TimedTrace> traces = new ArrayList<>();
        reader.messages().forEach(spans, span -> span.entry().extent(), (span, stored) -> {
            MessageTrace trace = reader.traceOf(stored, span.locations());
            return trace == null || traces.add(new TimedTrace(trace, span.entry(), span.millis()));
        });
        return traces;
    }

    private static boolean isAck(MessageFacts.Moved move) {
        return move.to() == DeliveryState.REMOVED
                && (move.reason().cause() == MoveCause.ACKED || move.reason().cause() == MoveCause.DELIVERED);
    }

    /** The entry is that of the copy that the queue holds, or held. */
    public record TimedTrace(MessageTrace trace, IndexEntry entry, long millis) {}

    /** If time ran out, only the acks since {@code sinceMillis} were looked at. */
    public record Slowest(List<TimedTrace> messages, long sinceMillis) {}

    public record KeyBacklog(String key, long waiting, long sinceMillis, MessageState holder) {}

    /** The groups may count fewer than the total, if time ran out or there are very many. */
    public record DeathGroups(String queue, List<Group> groups, long total) {}

    /** The queue is the one that holds the dead letters. */
    public record DeadLetterPage(String queue, List<TimedTrace> shown, long chosenCount, long total) {}

    /** Dead letters with one cause. The error has stars for numbers and ids only if they differ in those. */
    public record Group(
            DeadLetterReader.DeathCause cause,
            String exampleError,
            long count,
            long firstAtMillis,
            long lastAtMillis,
            long exampleRef) {
        Group plus(Group later) {
            return new Group(
                    cause.equals(later.cause) ? cause : later.cause.generalized(),
                    later.exampleError,
                    count + later.count,
                    Math.min(firstAtMillis, later.firstAtMillis),
                    Math.max(lastAtMillis, later.lastAtMillis),
                    later.exampleRef);
        }
    }

    private record Span(IndexEntry entry, long millis, List<ListedMessage> locations) {}

    private final class LongestSpans {
        private final int limit;
        private final PriorityQueue<Span> spans = new PriorityQueue<>(Comparator.comparingLong(Span::millis)
                .thenComparingLong(span -> -span.entry().address()));

        LongestSpans(int limit) {
            this.limit = limit;
        }

        void offer(Span span) {
            spans.add(span);
            if (spans.size() > limit) {
                spans.remove();
            }
        }

        List<TimedTrace> traces() {
            return tracesOf(spans.stream()
                    .sorted(Collections.reverseOrder(spans.comparator()))
                    .toList());
        }
    }
}
