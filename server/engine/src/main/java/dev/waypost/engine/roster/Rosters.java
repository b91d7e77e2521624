package dev.waypost.engine.roster;

import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.order.KeyHolds;
import dev.waypost.engine.queue.Lane;
import dev.waypost.engine.queue.Numbers;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.timer.Timer;
import dev.waypost.engine.twophase.Preparation;
import dev.waypost.engine.twophase.Preparations;
import dev.waypost.store.index.Listing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes listings of live messages. It runs on the engine's thread, and reads no index page. */
public final class Rosters {
    private final KeyHolds holds;
    private final PagedLists<Place> blockedByKey;
    private final PagedLists<Place> retriesDue;
    private final PagedLists<Timer> retryTimers;
    private final PagedLists<Timer> delayTimers;
    private final Preparations preparations;

    public Rosters(
            KeyHolds holds,
            PagedLists<Place> blockedByKey,
            PagedLists<Place> retriesDue,
            PagedLists<Timer> retryTimers,
            PagedLists<Timer> delayTimers,
            Preparations preparations) {
        this.holds = holds;
        this.blockedByKey = blockedByKey;
        this.retriesDue = retriesDue;
        this.retryTimers = retryTimers;
        this.delayTimers = delayTimers;
        this.preparations = preparations;
    }

    /** The messages of these queues that have these statuses. Delayed and prepared messages are those of all hosts. */
    public Roster of(List<Queue> queues, Set<Resident.Spot> spots) {
        List<Roster.Section> sections = new ArrayList<>();
        Map<LaneId, Numbers> retrying = new HashMap<>();
        queues.forEach(queue -> addQueue(sections, retrying, queue, spots));
        addShared(sections, retrying, spots);
        return new Roster(sections);
    }

    /**
     * Lists any number of queues of one host over several turns. Each queue is listed as it was in its own turn.
     *
     * @return the listing, which is complete once the request has been answered
     */
    public Supplier<Roster> inTurns(String host, List<Queue> queues, Set<Resident.Spot> spots, Jobs jobs) {
        List<Roster.Section> sections = new ArrayList<>();
        Map<LaneId, Numbers> retrying = new HashMap<>();
        jobs.forEach(host, queues.iterator(), queue -> addQueue(sections, retrying, queue, spots));
        jobs.whenEnded(() -> addShared(sections, retrying, spots));
        return () -> new Roster(sections);
    }

    private void addQueue(
            List<Roster.Section> sections, Map<LaneId, Numbers> retrying, Queue queue, Set<Resident.Spot> spots) {
        add(sections, spots, queue, Resident.Spot.DYING, queue.dying().keySet());
        add(sections, spots, queue, Resident.Spot.UNACKED, queue.out());
        for (Lane lane : queue.lanes()) {
            add(sections, spots, queue, Resident.Spot.READY, lane.returned());
            if (spots.contains(Resident.Spot.RETRYING)
                    && lane.parking().retrying().size() > 0) {
                retrying.put(
                        new LaneId(queue.id(), lane.priority()),
                        lane.parking().retrying().copy());
            }
            // Keyed messages are all in the lowest priority level.
            if (spots.contains(Resident.Spot.BLOCKED)
                    && lane.parking().blocked().size() > 0) {
                addBlocked(sections, queue.id(), lane.parking().blocked().copy());
            }
            if (spots.contains(Resident.Spot.READY) && lane.hasLine()) {
                sections.add(line(queue.id(), lane));
            }
        }
    }

    /** Adds the retrying, delayed and prepared messages, which are in lists that all queues share. */
    private void addShared(List<Roster.Section> sections, Map<LaneId, Numbers> retrying, Set<Resident.Spot> spots) {
        addRetrying(sections, retrying);
        if (spots.contains(Resident.Spot.DELAYED)) {
            delayTimers
                    .listings()
                    .forEach(bucket ->
                            sections.add(section(bucket, (offset, timer) -> resident(timer, Resident.Spot.DELAYED))));
        }
        if (spots.contains(Resident.Spot.PREPARED) || spots.contains(Resident.Spot.UNDECIDED)) {
            sections.add(prepared(spots));
        }
    }

    /** The keys of a queue with the most messages waiting. */
    public List<StuckKey> stuckKeys(Queue queue, int limit) {
        Comparator<Long> shortestFirst = Comparator.comparingLong(key -> blockedByKey.size(queue.id(), key));
        PriorityQueue<Long> longest = new PriorityQueue<>(shortestFirst);
        for (Long key : blockedByKey.keys(queue.id())) {
            if (longest.size() < limit) {
                longest.add(key);
            } else if (limit > 0 && shortestFirst.compare(key, longest.element()) > 0) {
                longest.remove();
                longest.add(key);
            }
        }
        return longest.stream()
                .sorted(shortestFirst.reversed())
                .map(key -> new StuckKey(
                        blockedByKey.listing(queue.id(), key),
                        spotOf(queue.lanes().get(queue.lanes().size() - 1), holds.holder(queue.id(), key))))
                .toList();
    }

    private static Resident.@Nullable Spot spotOf(Lane lane, long holder) {
        if (lane.isOut(holder)) {
            return Resident.Spot.UNACKED;
        }
        if (lane.parking().retrying().contains(holder)) {
            return Resident.Spot.RETRYING;
        }
        return holder < 0 || lane.isQueued(holder) ? Resident.Spot.READY : null;
    }

    private static void add(
            List<Roster.Section> sections,
            Set<Resident.Spot> spots,
            Queue queue,
            Resident.Spot spot,
            Collection<Place> places) {
        if (spots.contains(spot) && !places.isEmpty()) {
            long queueId = queue.id();
            List<Place> copy = List.copyOf(places);
            sections.add((visitor, unreadable) -> copy.stream()
                    .sorted(Comparator.comparingLong(Place::offset))
                    .allMatch(place -> visitor.test(new Resident(queueId, place, spot, 0))));
        }
    }

    private Roster.Section prepared(Set<Resident.Spot> spots) {
        List<Resident> residents = new ArrayList<>();
        for (Preparation open : preparations.all()) {
            for (int i = 0; i < open.messages().size(); i++) {
                Resident.Spot spot = i < open.copies().size() ? Resident.Spot.UNDECIDED : Resident.Spot.PREPARED;
                if (spots.contains(spot)) {
                    residents.add(new Resident(
                            -1, new Place(0, 0, open.messages().get(i).entry()), spot, 0));
                }
            }
        }
        return (visitor, unreadable) -> residents.stream().allMatch(visitor);
    }

    private static Roster.Section line(long queueId, Lane lane) {
        int priority = lane.priority();
        Numbers holes = lane.holes().copy();
        return section(
                lane.listing(),
                (offset, entry) -> holes.contains(offset)
                        ? null
                        : new Resident(queueId, new Place(priority, offset, entry), Resident.Spot.READY, 0));
    }

    // Lists and timers outlive a message that expires or is purged, so each is checked against the parked offsets.

    private void addBlocked(List<Roster.Section> sections, long queueId, Numbers parked) {
        for (long key : blockedByKey.keys(queueId)) {
            sections.add(section(
                    blockedByKey.listing(queueId, key),
                    (offset, place) -> parked.contains(place.offset())
                            ? new Resident(queueId, place, Resident.Spot.BLOCKED, 0)
                            : null));
        }
    }

    private void addRetrying(List<Roster.Section> sections, Map<LaneId, Numbers> parked) {
        if (parked.isEmpty()) {
            return;
        }
        Function<Timer, @Nullable Resident> ifParked = timer -> {
            Numbers offsets =
                    parked.get(new LaneId(timer.queueId(), timer.place().priority()));
            return offsets != null && offsets.contains(timer.place().offset())
                    ? resident(timer, Resident.Spot.RETRYING)
                    : null;
        };
        parked.keySet().stream()
                .map(LaneId::queueId)
                .distinct()
                .forEach(queueId -> retriesDue
                        .keys(queueId)
                        .forEach(key -> sections.add(section(
                                retriesDue.listing(queueId, key),
                                (offset, place) -> ifParked.apply(new Timer(0, queueId, place))))));
        retryTimers
                .listings()
                .forEach(bucket -> sections.add(section(bucket, (offset, timer) -> ifParked.apply(timer))));
    }

    private static Resident resident(Timer timer, Resident.Spot spot) {
        return new Resident(timer.queueId(), timer.place(), spot, timer.dueAtMillis());
    }

    private static <E> Roster.Section section(Listing<E> listing, Reading<E> reading) {
        return (visitor, unreadable) -> listing.forEach(
                (offset, element) -> {
                    Resident resident = reading.read(offset, element);
                    return resident == null || visitor.test(resident);
                },
                unreadable);
    }

    private interface Reading<E> {
        @Nullable
        Resident read(long offset, E element);
    }

    private record LaneId(long queueId, int priority) {}
}
