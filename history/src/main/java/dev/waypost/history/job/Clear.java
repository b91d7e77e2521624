package dev.waypost.history.job;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.history.search.DeadLetters;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes dead letters out of a queue, in its order: back to the queues that they died in, or for good. */
public final class Clear extends Action {
    private final String queue;
    private final Choice choice;
    private final boolean redrive;

    public Clear(String queue, Choice choice, boolean redrive) {
        this.queue = queue;
        this.choice = choice;
        this.redrive = redrive;
    }

    @Override
    String name() {
        return redrive ? "redrive" : "discard";
    }

    @Override
    void carryOut(Steps steps) {
        DeadLetters letters = new DeadLetters(steps.reading(), queue);
        if (letters.isExclusive()) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "queue '%s' is exclusive, so its messages are for its owner alone".formatted(letters.queue()));
        }
        // Which of the two is meant can change after a dry run, so nothing is deleted on a guess.
        if (!redrive && !letters.queue().equals(queue)) {
            throw Refusal.preconditionFailed("queue '%s' holds no dead letters; to discard those of '%s', name that"
                    .formatted(queue, letters.queue()));
        }
        // A first pass counts them, and finds a missing permission before anything has moved.
        letters.forEach(letter -> {
            if (choice.takes(letter)) {
                if (redrive) {
                    steps.reading()
                            .permission()
                            .requireOnQueue(Right.WRITE, letter.kind().diedIn());
                }
                steps.job().found();
            }
            return steps.mayGoOn();
        });
        if (!steps.job().isDryRun() && steps.mayGoOn()) {
            letters.forEach(letter -> !choice.takes(letter)
                    || steps.add(
                            redrive ? letter.stored().blob().sizeBytes() : 0,
                            step(letters.queueId(), letter, steps.signature())));
        }
    }

    private Predicate<Office> step(long queueId, DeadLetters.Letter letter, Signature by) {
        return office -> {
            Queue from = office.queues().find(queueId);
            Place place = letter.resident().place();
            return from != null
                    && (redrive
                            ? office.redrives()
                                    .redrive(from, place, letter.stored().message(), by)
                            : office.redrives().discard(from, place, by));
        };
    }

    /** Which letters. A part that is null takes all. */
    public record Choice(
            @Nullable Set<Long> refs,
            @Nullable String diedIn,
            @Nullable String reason,
            @Nullable String error,
            long toMillis) {
        public boolean takesAll() {
            return equals(new Choice(null, null, null, null, Long.MAX_VALUE));
        }

        boolean takes(DeadLetters.Letter letter) {
            return (refs == null
                            || refs.contains(letter.stored().origin())
                            || refs.contains(letter.stored().blob().address()))
                    && letter.resident().entry().enteredAtMillis() <= toMillis
                    && (diedIn == null || diedIn.equals(letter.kind().diedIn()))
                    && (reason == null || reason.equals(letter.kind().reason()))
                    && (error == null || error.equals(letter.kind().error()));
        }
    }
}
