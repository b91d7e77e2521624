package dev.waypost.history.job;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.history.search.DeadLetters;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.Stored;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Redrives a queue's dead letters to the queues that they came from, or discards them, in queue order. The job's counts
 * are grouped by those source queues.
 */
public final class Clear extends Action<Clear.Letter> {
    static final String REDRIVE = "redrive";
    static final String DISCARD = "discard";

    private final String queue;
    private final Choice choice;
    private final boolean redrive;

    public Clear(String queue, Choice choice, boolean redrive) {
        this.queue = queue;
        this.choice = choice;
        this.redrive = redrive;
    }

    static Clear read(Decoder in, boolean redrive) {
        return new Clear(in.text(), Choice.read(in), redrive);
    }

    @Override
    String name() {
        return redrive ? REDRIVE : DISCARD;
    }

    @Override
    void writeTo(Encoder out) {
        choice.writeTo(out.text(queue));
    }

    @Override
    void find(SetBuilder<Letter> set) {
        Reading reading = set.reading();
        DeadLetters letters = new DeadLetters(reading, queue);
        if (letters.isExclusive()) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "queue '%s' is exclusive, so its messages are for its owner alone".formatted(letters.queue()));
        }
        // Whether the name means the queue or its dead queue can change after a dry run. Never discard on a guess.
        if (!redrive && !letters.queue().equals(queue)) {
            throw Refusal.preconditionFailed("queue '%s' holds no dead letters; to discard those of '%s', name that"
                    .formatted(queue, letters.queue()));
        }
        Map<String, Boolean> mayReturnTo = new HashMap<>();
        letters.forEach(letter -> {
            if (set.predates(letter.stored().blob().address()) && choice.takes(letter)) {
                String diedIn = letter.kind().diedIn();
                if (redrive && !mayReturnTo.computeIfAbsent(diedIn, name -> mayReturnTo(name, reading))) {
                    set.skip(Skip.QUEUE_DELETED);
                } else {
                    set.count(diedIn);
                    set.add(new Letter(letters.queueId(), letter.resident().place()));
                }
            }
            return set.report();
        });
    }

    /** Refuses a user who may not write to the queue. False if there is no such queue. */
    private static boolean mayReturnTo(String queue, Reading reading) {
        reading.permission().requireOnQueue(Right.WRITE, queue);
        return reading.desk().ask(office -> office.queues().find(reading.host(), queue) != null);
    }

    @Override
    void writeTarget(Letter letter, Encoder out) {
        letter.place().writeTo(out.number(letter.queueId()));
    }

    @Override
    Letter readTarget(Decoder in) {
        return new Letter(in.number(), Place.read(in));
    }

    @Override
    Extent blobOf(Letter letter) {
        return letter.place().entry().extent();
    }

    @Override
    Step stepFor(Letter letter, Stored stored, Reading reading, Signature by) {
        Place place = letter.place();
        return new Step(redrive ? stored.blob().sizeBytes() : 0, office -> {
            Queue from = office.queues().find(letter.queueId());
            if (from == null || !from.isQueued(place)) {
                return Skip.GONE;
            }
            if (!redrive) {
                return office.redrives().discard(from, place, by) ? null : Skip.GONE;
            }
            return office.redrives().redrive(from, place, stored.message(), by) ? null : Skip.QUEUE_DELETED;
        });
    }

    record Letter(long queueId, Place place) {}

    /** Selects dead letters. A null component matches all. */
    public record Choice(
            @Nullable Set<Long> refs,
            @Nullable String diedIn,
            @Nullable String reason,
            @Nullable String error,
            long toMillis) {
        static Choice read(Decoder in) {
            return new Choice(
                    in.optional(refs -> Set.copyOf(refs.list(Decoder::number))),
                    in.optional(Decoder::text),
                    in.optional(Decoder::text),
                    in.optional(Decoder::text),
                    in.number());
        }

        void writeTo(Encoder out) {
            // Sorted, since a job's id can depend on these bytes and a set's order differs from one JVM to the next.
            out.optional(refs, (given, list) -> list.list(new TreeSet<>(given), (ref, item) -> item.number(ref)));
            out.optionalText(diedIn).optionalText(reason).optionalText(error).number(toMillis);
        }

        public boolean takesAll() {
            return equals(new Choice(null, null, null, null, Long.MAX_VALUE));
        }

        boolean takes(DeadLetters.Letter letter) {
            return (refs == null
                            || refs.contains(letter.stored().origin())
                            || refs.contains(letter.stored().blob().address()))
                    && letter.resident().entry().enteredAtMillis() <= toMillis
                    && letter.kind().is(diedIn, reason, error);
        }
    }
}
