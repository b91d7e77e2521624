package dev.waypost.history.trace;

import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.message.LastDeath;
import dev.waypost.engine.api.message.Message;
import dev.waypost.history.index.TimedFact;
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
 * @param firstShards for each state in which a queue holds it now, the first shard that has such a queue
 * @param queues its latest state in each queue that the user may read
 * @param deadLetters its dead letters in these queues. One queue may hold several, from different source queues
 * @param dueAtMillis when its delay or its wait for a retry ends; otherwise 0
 * @param delay null unless it is still delayed
 * @param omittedEvents roughly how many events are left out of the middle of a very long timeline
 * @param facts the facts that it was built from, oldest first
 */
public record MessageTrace(
        long ref,
        Extent blob,
        Message message,
        BodyAccess bodyAccess,
        long publishedAtMillis,
        Set<MessageState> states,
        Map<MessageState, Integer> firstShards,
        Map<String, MessageState> queues,
        List<DeadLetter> deadLetters,
        long dueAtMillis,
        @Nullable PendingDelay delay,
        List<TraceEvent> events,
        long omittedEvents,
        List<TimedFact> facts) {
    public MessageState state() {
        return Collections.min(states);
    }

    /** The error of its latest failure in a queue, or else of its latest dead letter there; otherwise empty. */
    public String errorIn(String queue, MessageReader messages) {
        Stream<String> ofLetters = deadLetters.stream()
                .filter(letter -> letter.queue().equals(queue))
                .flatMap(letter -> Stream.ofNullable(letter.death(messages)))
                .map(LastDeath::error);
        Stream<String> ofFailures =
                events.stream().filter(event -> event.queue().equals(queue)).map(TraceEvent::error);
        return Stream.concat(ofLetters, ofFailures)
                .filter(error -> !error.isEmpty())
                .reduce("", (earlier, later) -> later);
    }

    /** The error of its latest failure that had one; otherwise empty. */
    public String error() {
        LastDeath death = LastDeath.of(message);
        return events.stream()
                .map(TraceEvent::error)
                .filter(error -> !error.isEmpty())
                .reduce(death == null ? "" : death.error(), (earlier, later) -> later);
    }

    /** A copy of the message that a queue holds as a dead letter. Its address is a ref that names it alone. */
    public record DeadLetter(String queue, Extent blob) {
        /** Null if the dead letter has left the journal since. */
        public @Nullable LastDeath death(MessageReader messages) {
            StoredMessage stored = messages.read(blob);
            return stored == null ? null : LastDeath.of(stored.message());
        }
    }
}
