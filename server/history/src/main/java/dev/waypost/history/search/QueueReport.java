package dev.waypost.history.search;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.MessageFacts;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.roster.Resident;
import dev.waypost.engine.roster.Roster;
import dev.waypost.engine.roster.StuckKey;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.history.index.Term;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.State;
import dev.waypost.history.story.Stored;
import dev.waypost.history.story.Story;
import dev.waypost.store.index.Entry;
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
    private static final Set<Resident.Spot> UNCONSUMED =
            EnumSet.of(Resident.Spot.READY, Resident.Spot.UNACKED, Resident.Spot.RETRYING, Resident.Spot.BLOCKED);

    private final Reading reading;
    private final String queue;
    private final long queueId;
    private final BooleanSupplier goOn;

    public QueueReport(Reading reading, String queue, BooleanSupplier goOn) {
        reading.permission().requireOnQueue(Right.READ, queue);
        this.reading = reading;
        this.queue = queue;
        this.queueId = reading.desk()
                .ask(office -> office.queues().require(reading.host(), queue).id());
        this.goOn = goOn;
    }

    public String queue() {
        return queue;
    }

    /** The messages that have been in the queue longest, and for how long. */
    public List<Timed> oldest(int limit) {
        Longest longest = new Longest(limit);
        long nowMillis = reading.desk().nowMillis();
        for (Roster.Section section : reading.roster(queue, UNCONSUMED).sections()) {
            // Messages that wait for a retry are not in order of age, so all of them are read.
            int[] ready = {0};
            section.forEach(
                    resident -> {
                        longest.offer(new Span(
                                resident.entry(), nowMillis - resident.entry().enteredAtMillis(), List.of(resident)));
                        return (resident.spot() == Resident.Spot.RETRYING && goOn.getAsBoolean()) || ++ready[0] < limit;
                    },
                    outdated -> {});
        }
        return longest.stories();
    }

    /** The messages that took longest from entering the queue to their ack, of those acked since a time. */
    public Slowest slowest(int limit, long fromMillis) {
        Longest longest = new Longest(limit);
        long[] sinceMillis = {fromMillis};
        reading.edition()
                .passagesWith(List.of(Term.QUEUE.of(queueId)), Long.MAX_VALUE)
                .takeWhile(passage -> passage.chapter().stretch().latestMillis() >= fromMillis)
                .takeWhile(passage -> {
                    boolean inTime = goOn.getAsBoolean();
                    sinceMillis[0] =
                            inTime ? fromMillis : passage.chapter().stretch().latestMillis();
                    return inTime;
                })
                .flatMap(passage -> reading.edition().read(passage).stream())
                .filter(trace -> trace.atMillis() >= fromMillis)
                .forEach(trace -> {
                    if (trace.fact() instanceof MessageFacts.Moved move && move.queueId() == queueId && isAck(move)) {
                        Entry entry = move.place().entry();
                        longest.offer(new Span(entry, trace.atMillis() - entry.enteredAtMillis(), List.of()));
                    }
                });
        return new Slowest(longest.stories(), sinceMillis[0]);
    }

    /** The order keys with the most messages waiting. */
    public List<Key> stuckKeys(int limit) {
        List<Key> keys = new ArrayList<>();
        for (StuckKey stuck : reading.desk()
                .ask(office -> office.rosters().stuckKeys(office.queues().require(reading.host(), queue), limit))) {
            Resident.Spot holder = stuck.holder();
            stuck.waiting()
                    .forEach(
                            (offset, place) -> {
                                Stored first =
                                        reading.contents().read(place.entry().extent());
                                if (first != null) {
                                    keys.add(new Key(
                                            requireNonNull(Shelf.orderKeyText(first.message())),
                                            stuck.waiting().size(),
                                            place.entry().enteredAtMillis(),
                                            holder == null ? State.DEAD : State.of(holder)));
                                }
                                return first == null;
                            },
                            outdated -> {});
        }
        return keys;
    }

    /** The queue's dead letters grouped by cause, the largest group first. */
    public Deaths deaths() {
        Map<DeadLetters.Kind, Group> groups = new HashMap<>();
        DeadLetters letters = new DeadLetters(reading, queue);
        letters.forEach(letter -> {
            long atMillis = letter.resident().entry().enteredAtMillis();
            DeadLetters.Kind general = letter.kind().generalized();
            if (groups.size() == MAX_GROUPS && !groups.containsKey(general)) {
                return false;
            }
            groups.merge(
                    general,
                    new Group(
                            letter.kind(),
                            letter.kind().error(),
                            1,
                            atMillis,
                            atMillis,
                            letter.stored().origin() < reading.edition().start()
                                    ? letter.stored().blob().address()
                                    : letter.stored().origin()),
                    Group::plus);
            return goOn.getAsBoolean();
        });
        return new Deaths(
                letters.queue(),
                groups.values().stream()
                        .sorted(Comparator.comparingLong(Group::count)
                                .reversed()
                                .thenComparingLong(Group::firstAtMillis))
                        .toList(),
                letters.count());
    }

    /** A page of dead letters, in queue order. With a choice, the matches are counted for as long as there is time. */
    public Letters letters(@Nullable Predicate<DeadLetters.Kind> choice, long offset, int limit) {
        DeadLetters letters = new DeadLetters(reading, queue);
        long nowMillis = reading.desk().nowMillis();
        List<Span> shown = new ArrayList<>();
        long[] count = {choice == null ? offset : 0};
        letters.forEach(count[0], letter -> {
            if ((choice == null || choice.test(letter.kind())) && ++count[0] > offset && shown.size() < limit) {
                Entry entry = letter.resident().entry();
                shown.add(new Span(entry, nowMillis - entry.enteredAtMillis(), List.of(letter.resident())));
            }
            return choice == null ? shown.size() < limit : goOn.getAsBoolean();
        });
        return new Letters(
                letters.queue(), storiesOf(shown), choice == null ? letters.count() : count[0], letters.count());
    }

    private List<Timed> storiesOf(List<Span> spans) {
        List<Timed> stories = new ArrayList<>();
        reading.contents().forEach(spans, span -> span.entry().extent(), (span, stored) -> {
            Story story = reading.storyOf(stored, span.residents());
            return story == null || stories.add(new Timed(story, span.entry(), span.millis()));
        });
        return stories;
    }

    private static boolean isAck(MessageFacts.Moved move) {
        return move.to() == Standing.GONE
                && (move.reason().cause() == Cause.ACKED || move.reason().cause() == Cause.DELIVERED);
    }

    /** The entry is that of the copy that the queue holds, or held. */
    public record Timed(Story story, Entry entry, long millis) {}

    /** If time ran out, only the acks since {@code sinceMillis} were looked at. */
    public record Slowest(List<Timed> messages, long sinceMillis) {}

    public record Key(String key, long waiting, long sinceMillis, State holder) {}

    /** The groups may count fewer than the total, if time ran out or there are very many. */
    public record Deaths(String queue, List<Group> groups, long total) {}

    /** The queue is the one that holds the dead letters. */
    public record Letters(String queue, List<Timed> shown, long chosenCount, long total) {}

    /** Dead letters with one cause. The error has stars for numbers and ids only if they differ in those. */
    public record Group(
            DeadLetters.Kind kind,
            String exampleError,
            long count,
            long firstAtMillis,
            long lastAtMillis,
            long exampleRef) {
        Group plus(Group later) {
            return new Group(
                    kind.equals(later.kind) ? kind : later.kind.generalized(),
                    later.exampleError,
                    count + later.count,
                    Math.min(firstAtMillis, later.firstAtMillis),
                    Math.max(lastAtMillis, later.lastAtMillis),
                    later.exampleRef);
        }
    }

    private record Span(Entry entry, long millis, List<Resident> residents) {}

    private final class Longest {
        private final int limit;
        private final PriorityQueue<Span> spans = new PriorityQueue<>(Comparator.comparingLong(Span::millis)
                .thenComparingLong(span -> -span.entry().address()));

        Longest(int limit) {
            this.limit = limit;
        }

        void offer(Span span) {
            spans.add(span);
            if (spans.size() > limit) {
                spans.remove();
            }
        }

        List<Timed> stories() {
            return storiesOf(spans.stream()
                    .sorted(Collections.reverseOrder(spans.comparator()))
                    .toList());
        }
    }
}
