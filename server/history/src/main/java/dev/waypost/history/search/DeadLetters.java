package dev.waypost.history.search;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.deadletter.Death;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.roster.Resident;
import dev.waypost.engine.roster.Roster;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the dead letters in a queue. If that queue holds none, it reads the queue's dead queue instead. */
public final class DeadLetters {
    private static final int LETTERS_PER_READ = 256;

    private final Reading reading;
    private final Holder holder;

    public DeadLetters(Reading reading, String queue) {
        reading.permission().requireOnQueue(Right.READ, queue);
        this.reading = reading;
        this.holder = reading.desk().ask(office -> {
            Queue named = office.queues().require(reading.host(), queue);
            Queue dead =
                    named.deadLetterCount() > 0 ? null : office.queues().find(reading.host(), named.deadQueueName());
            Queue chosen = dead == null ? named : dead;
            // A message that waits for a retry may hold the key of others, so it comes first.
            return new Holder(
                    chosen.id(),
                    chosen.name(),
                    chosen.declaration().exclusive(),
                    chosen.deadLetterCount(),
                    List.of(
                            office.rosters().of(List.of(chosen), Set.of(Resident.Spot.RETRYING)),
                            office.rosters().of(List.of(chosen), Set.of(Resident.Spot.READY, Resident.Spot.BLOCKED))));
        });
        reading.permission().requireOnQueue(Right.READ, holder.name());
    }

    public long queueId() {
        return holder.id();
    }

    public String queue() {
        return holder.name();
    }

    public boolean isExclusive() {
        return holder.exclusive();
    }

    long count() {
        return holder.count();
    }

    /** Visits the dead letters in queue order, while the visitor returns true. */
    public void forEach(Predicate<Letter> visitor) {
        forEach(0, visitor);
    }

    /** Skips the first dead letters without reading them. */
    void forEach(long skipCount, Predicate<Letter> visitor) {
        List<Resident> unread = new ArrayList<>();
        long[] passed = {0};
        Predicate<Resident> collect = resident -> !resident.entry().deadLetter()
                || ++passed[0] <= skipCount
                || (unread.add(resident) && (unread.size() < LETTERS_PER_READ || read(unread, visitor)));
        if (holder.count() > 0 && holder.rosters().stream().allMatch(roster -> roster.forEach(collect))) {
            read(unread, visitor);
        }
    }

    private boolean read(List<Resident> unread, Predicate<Letter> visitor) {
        boolean goOn = reading.contents()
                .forEach(unread, resident -> resident.entry().extent(), (resident, stored) -> {
                    Death death = requireNonNull(Death.of(stored.message()));
                    return visitor.test(new Letter(
                            resident,
                            stored,
                            new Kind(
                                    death.queue(),
                                    death.reason(),
                                    death.error().lines().findFirst().orElse(""))));
                });
        unread.clear();
        return goOn;
    }

    public record Letter(Resident resident, Stored stored, Kind kind) {}

    /** What dead letters are grouped and selected by. It has the error's first line, without any stack trace. */
    public record Kind(String diedIn, String reason, String error) {
        /** The same cause, with stars for the numbers and ids in its error. */
        Kind generalized() {
            return new Kind(diedIn, reason, ErrorPattern.of(error));
        }

        /** A null argument matches all. The wanted error is either the exact line, or its pattern with stars. */
        public boolean is(@Nullable String wantedQueue, @Nullable String wantedReason, @Nullable String wantedError) {
            return (wantedQueue == null || wantedQueue.equals(diedIn))
                    && (wantedReason == null || wantedReason.equals(reason))
                    && (wantedError == null || wantedError.equals(error) || wantedError.equals(ErrorPattern.of(error)));
        }
    }

    private record Holder(long id, String name, boolean exclusive, long count, List<Roster> rosters) {}
}
