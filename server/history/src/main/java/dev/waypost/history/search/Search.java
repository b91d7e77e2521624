package dev.waypost.history.search;

import dev.waypost.engine.roster.Resident;
import dev.waypost.engine.roster.Roster;
import dev.waypost.history.index.Edition;
import dev.waypost.history.index.Ranges;
import dev.waypost.history.index.Trace;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.State;
import dev.waypost.history.story.Stored;
import dev.waypost.history.story.Story;
import dev.waypost.store.journal.Stretch;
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
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/** One search: visits the messages that match a filter, newest first, in history and then in the queues. */
public final class Search {
    private static final int FIRST_HANDFUL = 1024;
    private static final int MAX_HANDFUL = 65_536;
    /** Walking a deep backlog may use up the search's time. At least this many messages are examined after a walk. */
    private static final int MIN_AFTER_A_WALK = 512;

    private final Reading reading;
    private final Filter filter;
    private final Predicate<Story> visitor;
    private final BooleanSupplier goOn;
    private final Lead lead;
    private Cursor cursor;
    private long liveExamined;

    private Search(Reading reading, Filter filter, Cursor from, Predicate<Story> visitor, BooleanSupplier goOn) {
        this.reading = reading;
        this.filter = filter;
        this.visitor = visitor;
        this.goOn = goOn;
        this.lead = Lead.of(filter, reading);
        this.cursor = from;
    }

    /** Visits matches while both callbacks return true. Returns the cursor to continue from, or null at the end. */
    public static @Nullable Cursor run(
            Reading reading, Filter filter, Cursor from, Predicate<Story> visitor, BooleanSupplier goOn) {
        Search search = new Search(reading, filter, from, visitor, goOn);
        return search.runToEnd() ? null : search.cursor;
    }

    private boolean runToEnd() {
        State state = filter.state();
        Resident.Spot spot = state == null ? null : state.spot();
        if (spot != null && filter.namingTerms().isEmpty()) {
            // Live messages are few among the settled ones, so they are found faster in the queues than in history.
            return throughLive(
                    Set.of(spot), address -> address < reading.edition().end(), stored -> true);
        }
        if (!cursor.amongLive() && !throughHistory()) {
            return false;
        }
        Ranges older = reading.edition().olderRanges(filter.namingTerms());
        return older.isEmpty()
                || throughLive(
                        EnumSet.allOf(Resident.Spot.class), older::contains, stored -> !wasFoundInHistory(stored));
    }

    /** History may reach an old message through a copy, and still not show the queue in which the original waits. */
    private boolean wasFoundInHistory(Stored stored) {
        Story story = reading.storyOf(stored, List.of());
        return story != null && anchorOf(story) != Trace.NONE && filter.admits(story);
    }

    private boolean throughHistory() {
        return reading.edition()
                .passagesWith(lead.terms(), cursor.below())
                .filter(passage -> isInTime(passage.chapter().stretch()))
                .allMatch(this::read);
    }

    private boolean isInTime(Stretch stretch) {
        return stretch.latestMillis() >= filter.fromMillis()
                && (!lead.isAtPublish() || stretch.earliestMillis() <= filter.toMillis());
    }

    private boolean read(Edition.Passage passage) {
        List<Clue> clues = new ArrayList<>();
        for (Trace trace : reading.edition().read(passage)) {
            Extent blob = trace.position() < cursor.below() && lead.follows().test(trace.fact()) ? blobOf(trace) : null;
            if (blob != null) {
                clues.add(new Clue(trace.position(), blob));
            }
        }
        Collections.reverse(clues);
        boolean wasRead = reading.contents().forEach(clues, Clue::blob, (clue, stored) -> {
            cursor = new Cursor(false, clue.position());
            return consider(stored, List.of(), story -> anchorOf(story) == clue.position()) && goOn.getAsBoolean();
        });
        if (wasRead) {
            cursor = new Cursor(false, passage.chapter().stretch().start());
        }
        return wasRead && goOn.getAsBoolean();
    }

    private @Nullable Extent blobOf(Trace trace) {
        Extent own = trace.blob();
        if (own != null && !isOld(own.address())) {
            return own;
        }
        List<Trace> related = reading.evidence().about(Trace.subjectOf(trace.fact()));
        // A message that is older than history is compacted away once a copy has replaced it, so prefer the copy.
        return related.stream()
                .map(other -> Trace.storedBy(other.fact()))
                .filter(Objects::nonNull)
                .reduce((earlier, later) -> isOld(earlier.address()) ? later : earlier)
                .or(() -> related.stream()
                        .map(Trace::blob)
                        .filter(Objects::nonNull)
                        .findFirst())
                .orElse(own);
    }

    /**
     * The position of the one fact at which the search reports this message. Facts about an old copy rank last, since a
     * trace that is built from another copy lacks them.
     */
    private long anchorOf(Story story) {
        long origin = story.message().notes().originOr(story.blob().address());
        LongPredicate isOldCopy = address -> address != origin && isOld(address);
        return story.traces().stream()
                .filter(trace -> lead.leadsTo(trace.fact(), story))
                .min(Comparator.comparing((Trace trace) -> isOldCopy.test(Trace.subjectOf(trace.fact())))
                        .thenComparingLong(Trace::position))
                .map(Trace::position)
                .orElse(Trace.NONE);
    }

    private boolean isOld(long address) {
        return address < reading.edition().start();
    }

    /** Live messages are not sorted by address, so each walk of the queues picks the next batch of the newest. */
    private boolean throughLive(Set<Resident.Spot> spots, LongPredicate wanted, Predicate<Stored> isNew) {
        cursor = cursor.amongLive() ? cursor : new Cursor(true, Long.MAX_VALUE);
        LongHashSet seen = new LongHashSet();
        for (int size = FIRST_HANDFUL; ; size = Math.min(4 * size, MAX_HANDFUL)) {
            NavigableMap<Long, List<Resident>> handful = newest(reading.roster(filter.queue(), spots), wanted, size);
            boolean wasRead = reading.contents()
                    .forEach(
                            List.copyOf(handful.descendingMap().values()),
                            residents -> residents.get(0).entry().extent(),
                            (residents, stored) -> {
                                cursor = new Cursor(true, stored.blob().address());
                                return consider(
                                                stored,
                                                residents,
                                                story -> !hasLeft(residents, story)
                                                        && isNew.test(stored)
                                                        && seen.add(stored.origin()))
                                        && (++liveExamined < MIN_AFTER_A_WALK || goOn.getAsBoolean());
                            });
            if (!wasRead || handful.size() < size) {
                return wasRead;
            }
            cursor = new Cursor(true, handful.firstKey());
        }
    }

    /** A timer still lists a message that was released early. That message is found in its queue instead. */
    private static boolean hasLeft(List<Resident> residents, Story story) {
        return residents.stream().allMatch(resident -> resident.spot() == Resident.Spot.DELAYED)
                && story.state() != State.DELAYED
                && story.state() != State.CANCELLED;
    }

    private NavigableMap<Long, List<Resident>> newest(Roster roster, LongPredicate wanted, int size) {
        NavigableMap<Long, List<Resident>> byAddress = new TreeMap<>();
        roster.forEach(resident -> {
            long address = resident.entry().address();
            if (address < cursor.below()
                    && (byAddress.size() < size || address >= byAddress.firstKey())
                    && resident.entry().enteredAtMillis() >= filter.fromMillis()
                    && wanted.test(address)) {
                byAddress.computeIfAbsent(address, unused -> new ArrayList<>(1)).add(resident);
                if (byAddress.size() > size) {
                    byAddress.pollFirstEntry();
                }
            }
            return reading.desk().isRunning();
        });
        return byAddress;
    }

    /** Returns whether to continue. */
    private boolean consider(Stored stored, List<Resident> residents, Predicate<Story> isNew) {
        Story story = filter.admits(stored.message(), reading.contents()) ? reading.storyOf(stored, residents) : null;
        return story == null || !filter.admits(story) || !isNew.test(story) || visitor.test(story);
    }

    private record Clue(long position, Extent blob) {}
}
