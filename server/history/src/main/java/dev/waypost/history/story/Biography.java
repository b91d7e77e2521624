package dev.waypost.history.story;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.MessageFacts;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.roster.Resident;
import dev.waypost.history.index.Trace;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds one message's {@link Story} from the facts about the message and its copies. */
final class Biography {
    private final Reading reading;
    private final Stored found;
    private final Prologue prologue = new Prologue();
    /** In the order in which the message entered the queues. */
    private final Map<Seat, Stay> stays = new LinkedHashMap<>();

    /** The strictest privacy of the queues so far, readable or not. A dead letter or a resent copy inherits it. */
    private Privacy inherited = Privacy.OPEN;

    private boolean reachedQueues;
    private long omitted;

    Biography(Reading reading, Stored found) {
        this.reading = reading;
        this.found = found;
    }

    @Nullable
    Story write(List<Resident> residents) {
        List<Trace> traces = gather();
        follow(traces);
        residents.forEach(this::place);
        stays.forEach((seat, stay) -> {
            if (!stay.hasEnded()) {
                reading.evidence().emptyingsOf(seat.queueId()).forEach(stay::emptied);
            }
        });
        stays.values().removeIf(stay -> stay.privacy().hidesMessage(stay.hasEnded()));
        Stored original = original();
        Stored held = delayedCopy(traces).orElse(original);
        if (original.blob().address() == found.origin()) {
            prologue.lookForCancellation(reading, held);
        }
        BodyAccess access = access(held.message());
        return access == null ? null : tell(original, held, access, traces);
    }

    private List<Trace> gather() {
        List<Trace> traces = new ArrayList<>(reading.evidence().about(found.origin()));
        Set<Long> copies = traces.stream()
                .map(trace -> Trace.storedBy(trace.fact()))
                .filter(Objects::nonNull)
                .map(Extent::address)
                .collect(Collectors.toCollection(TreeSet::new));
        copies.add(found.blob().address());
        copies.remove(found.origin());
        omitted = reading.evidence().omittedAbout(found.origin());
        for (long copy : copies) {
            traces.addAll(reading.evidence().about(copy));
            omitted += reading.evidence().omittedAbout(copy);
        }
        traces.sort(Comparator.comparingLong(Trace::position));
        return traces;
    }

    private void follow(List<Trace> traces) {
        // The facts come in this order: a copy is made, it enters its queues, and the message that it replaces leaves.
        Note.Copied copied = null;
        for (Trace trace : traces) {
            if (trace.fact() instanceof Note.Copied it) {
                copied = it;
            } else if (trace.fact() instanceof MessageFacts.Enqueued it) {
                Note.Copied own =
                        copied != null && copied.copy().address() == it.entry().address() ? copied : null;
                stayAt(
                                new Seat(it.queueId(), it.priority(), it.offset()),
                                it.entry().address())
                        .ifPresent(stay -> stay.entered(trace, it.entry(), own));
            } else if (trace.fact() instanceof MessageFacts.Moved it) {
                boolean afterDeadLetter = copied != null && copied.deadLetter();
                stayAt(Seat.of(it.queueId(), it.place()), it.place().entry().address())
                        .ifPresent(stay -> stay.moved(trace, it, afterDeadLetter));
                copied = it.reason().cause() == Cause.DEAD_LETTERED ? null : copied;
            } else if (trace.fact() instanceof Note.TurnedAway it) {
                stayAt(new Seat(it.queueId(), 0, -trace.position()), it.address())
                        .ifPresent(stay -> stay.turnedAway(trace, it.repeat()));
            } else if (trace.fact() instanceof Note note) {
                prologue.read(trace, note);
            }
        }
    }

    private void place(Resident resident) {
        Seat seat = Seat.of(resident.queueId(), resident.place());
        if (resident.spot() == Resident.Spot.DELAYED) {
            prologue.found(resident);
        } else if (resident.spot() == Resident.Spot.PREPARED || resident.spot() == Resident.Spot.UNDECIDED) {
            prologue.foundPrepared(resident);
        } else if (!stays.containsKey(seat)) {
            stayAt(seat, resident.entry().address()).ifPresent(stay -> stay.found(resident));
        }
    }

    /**
     * The message's trace at a position in a queue; empty if the user may not read that queue. The address is that of
     * the message, or of its copy in that queue.
     */
    private Optional<Stay> stayAt(Seat seat, long address) {
        reachedQueues = true;
        Privacy own = reading.queues().privacySince(seat.queueId(), address);
        Privacy privacy = address == found.origin() ? own : own.orStricter(inherited);
        inherited = inherited.orStricter(own.inherited());
        return Optional.ofNullable(reading.queues().nameOf(seat.queueId()))
                .map(name -> stays.computeIfAbsent(seat, unused -> new Stay(name, privacy)));
    }

    /** The delayed copy, if any: a waiting dead letter, or a message that the broker routed to a delayed exchange. */
    private Optional<Stored> delayedCopy(List<Trace> traces) {
        return traces.stream()
                .map(Trace::fact)
                .filter(Note.Copied.class::isInstance)
                .map(fact -> ((Note.Copied) fact).copy())
                .filter(copy -> copy.address() == prologue.delayedAddress())
                .findFirst()
                .map(reading.contents()::read);
    }

    private Stored original() {
        Trace published = prologue.published();
        Stored original = published == null || found.blob().address() == found.origin()
                ? null
                : reading.contents().read(requireNonNull(published.blob()));
        return original == null ? found : original;
    }

    /**
     * Null if the user may not see the message at all. A user who may read one of its queues sees it. If it has reached
     * no queue, the user must be able to read a queue that it is meant for, or else its exchange.
     */
    private @Nullable BodyAccess access(Message message) {
        Trace published = prologue.published();
        Notes.Hold hold = message.notes().hold();
        long hostId =
                published != null ? ((Note.Published) published.fact()).hostId() : hold != null ? hold.hostId() : 0;
        if (hostId != 0 && hostId != reading.hostId()) {
            return null;
        }
        if (!stays.isEmpty()) {
            return Collections.min(stays.values().stream()
                    .map(stay -> stay.privacy().bodyAccess(stay.hasEnded(), reading.hasTag()))
                    .toList());
        }
        State before = prologue.state();
        // An undecided message has a copy in waypost.undecided, but access still follows the queues it is meant for.
        if ((reachedQueues && !isUncommitted()) || hostId == 0 || before == null) {
            return null;
        }
        boolean hasEnded = before.spot() == null;
        return privacyOfDestinations(message)
                .filter(privacy -> !privacy.hidesMessage(hasEnded))
                .map(privacy -> privacy.bodyAccess(hasEnded, reading.hasTag()))
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    /** For a message that is in no queue: the privacy of each destination that the user may read. */
    private Stream<Privacy> privacyOfDestinations(Message message) {
        KnownQueues queues = reading.queues();
        Notes.Hold hold = message.notes().hold();
        if (hold != null && !hold.queueIds().isEmpty()) {
            return hold.queueIds().stream()
                    .filter(id -> queues.nameOf(id) != null)
                    .map(id -> queues.privacySince(id, found.origin()));
        }
        boolean namesQueue = message.exchange().isEmpty();
        if (!reading.permission().allows(Right.READ, namesQueue ? message.routingKey() : message.exchange())) {
            return Stream.empty();
        }
        // A reply that comes after its exclusive queue has gone is no less private.
        List<Long> former =
                namesQueue ? reading.evidence().formerQueues(reading.host(), message.routingKey()) : List.of();
        return Stream.of(
                former.stream().map(id -> queues.privacySince(id, 0)).reduce(Privacy.OPEN, Privacy::orStricter));
    }

    private boolean isUncommitted() {
        State before = prologue.state();
        return before != null && before.isUncommitted();
    }

    private List<String> awaitingQueues(Message message) {
        Notes.Hold hold = message.notes().hold();
        return hold == null
                ? List.of()
                : hold.queueIds().stream()
                        .map(reading.queues()::nameOf)
                        .filter(Objects::nonNull)
                        .toList();
    }

    private Story tell(Stored original, Stored held, BodyAccess access, List<Trace> traces) {
        Map<String, State> queues = new LinkedHashMap<>();
        State before = prologue.state();
        if (before == State.DELAYED || before == State.CANCELLED || isUncommitted()) {
            awaitingQueues(held.message()).forEach(queue -> queues.put(queue, before));
        }
        Map<String, Stay> latest = new LinkedHashMap<>();
        stays.values()
                .forEach(stay -> latest.merge(
                        stay.queue(),
                        stay,
                        (earlier, later) -> earlier.hasEnded() || !later.hasEnded() ? later : earlier));
        latest.values().stream()
                .filter(stay -> !stay.isWithdrawn() && (!stay.isRedriven() || latest.size() == 1))
                .forEach(stay -> queues.put(stay.queue(), stay.state()));
        List<Event> events = Stream.concat(
                        prologue.events().stream(), stays.values().stream().flatMap(stay -> stay.events().stream()))
                .sorted(Comparator.comparingLong(Event::position))
                .toList();
        Delays.Pending delay = prologue.pending(held);
        long dueAtMillis = delay != null
                ? delay.dueAtMillis()
                : stays.values().stream()
                        .mapToLong(Stay::dueAtMillis)
                        .filter(millis -> millis > 0)
                        .min()
                        .orElse(0);
        // A copy that is older than history is its own ref, since no fact leads to it from the original's address.
        boolean isTraced = traces.stream().anyMatch(trace -> Trace.storedBy(trace.fact()) != null);
        return new Story(
                isTraced ? found.origin() : found.blob().address(),
                original.blob(),
                original.message(),
                access,
                events.isEmpty() ? traces.get(0).atMillis() : events.get(0).atMillis(),
                states(latest.values()),
                queues,
                deadLetters(),
                dueAtMillis,
                delay,
                events,
                omitted,
                traces);
    }

    private List<Story.DeadLetter> deadLetters() {
        return stays.values().stream()
                .flatMap(stay ->
                        Stream.ofNullable(stay.deadLetter()).map(blob -> new Story.DeadLetter(stay.queue(), blob)))
                .toList();
    }

    private Set<State> states(Collection<Stay> latest) {
        if (isUncommitted()) {
            return EnumSet.of(requireNonNull(prologue.state()));
        }
        Set<State> states = EnumSet.noneOf(State.class);
        stays.values().stream().filter(stay -> !stay.hasEnded()).forEach(stay -> states.add(stay.state()));
        latest.stream()
                .filter(stay -> !stay.isSucceeded() && !stay.isWithdrawn())
                .forEach(stay -> states.add(stay.state()));
        if (states.isEmpty()) {
            latest.forEach(stay -> states.add(stay.state()));
        }
        if (states.isEmpty() || prologue.state() == State.DELAYED) {
            states.add(requireNonNull(prologue.state()));
        }
        return states;
    }

    private record Seat(long queueId, int priority, long offset) {
        static Seat of(long queueId, Place place) {
            return new Seat(queueId, place.priority(), place.offset());
        }
    }
}
