package dev.waypost.history.story;

import dev.waypost.engine.deadletter.Death;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.message.Message;
import dev.waypost.history.index.Trace;
import dev.waypost.store.segment.Extent;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that history knows of one message, its dead letters and its resent copies, as one user may see it.
 *
 * @param ref the address that identifies the message to users
 * @param blob where {@code message} is stored: the original, or a copy if that has gone
 * @param bodyAccess unless it is {@code ALLOWED}, nothing may show, match or copy the body of {@code message}
 * @param states its present states, except in the queues where a copy has replaced it. Never empty
 * @param queues its latest state in each queue that the user may read
 * @param deadLetters its dead letters in these queues. One queue may hold several, from different source queues
 * @param dueAtMillis when its delay or its wait for a retry ends; otherwise 0
 * @param delay null unless it is still delayed
 * @param omittedEvents roughly how many events are left out of the middle of a very long timeline
 * @param traces the facts that it was built from, oldest first
 */
public record Story(
        long ref,
        Extent blob,
        Message message,
        BodyAccess bodyAccess,
        long publishedAtMillis,
        Set<State> states,
        Map<String, State> queues,
        List<DeadLetter> deadLetters,
        long dueAtMillis,
        Delays.@Nullable Pending delay,
        List<Event> events,
        long omittedEvents,
        List<Trace> traces) {
    public State state() {
        return Collections.min(states);
    }

    /** The error of its latest failure in a queue, or else of its latest dead letter there; otherwise empty. */
    public String errorIn(String queue, Contents contents) {
        Stream<String> ofLetters = deadLetters.stream()
                .filter(letter -> letter.queue().equals(queue))
                .flatMap(letter -> Stream.ofNullable(letter.death(contents)))
                .map(Death::error);
        Stream<String> ofFailures =
                events.stream().filter(event -> event.queue().equals(queue)).map(Event::error);
        return Stream.concat(ofLetters, ofFailures)
                .filter(error -> !error.isEmpty())
                .reduce("", (earlier, later) -> later);
    }

    /** The error of its latest failure that had one; otherwise empty. */
    public String error() {
        Death death = Death.of(message);
        return events.stream()
                .map(Event::error)
                .filter(error -> !error.isEmpty())
                .reduce(death == null ? "" : death.error(), (earlier, later) -> later);
    }

    /** A copy of the message that a queue holds as a dead letter. Its address is a ref that names it alone. */
    public record DeadLetter(String queue, Extent blob) {
        /** Null if the dead letter has left the journal since. */
        public @Nullable Death death(Contents contents) {
            Stored stored = contents.read(blob);
            return stored == null ? null : Death.of(stored.message());
        }
    }
}
