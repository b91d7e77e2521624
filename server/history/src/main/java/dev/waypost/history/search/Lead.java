package dev.waypost.history.search;

import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.queue.MessageFacts;
import dev.waypost.history.index.Mark;
import dev.waypost.history.index.Term;
import dev.waypost.history.index.Trace;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.State;
import dev.waypost.history.story.Story;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How a search uses the index for a filter: the most selective terms, and the facts to pick in their blocks.
 *
 * @param terms a block is read if it has one of them
 * @param follows picks the facts that lead to a message. A message is reported at its first such fact
 * @param isAtPublish whether those facts have the time of the publish, and not a later time
 * @param queueIds the queues whose terms these are, if any
 */
record Lead(Collection<Long> terms, Predicate<Fact<?>> follows, boolean isAtPublish, Set<Long> queueIds) {
    static Lead of(Filter filter, Reading reading) {
        if (!filter.namingTerms().isEmpty()) {
            return atPublish(filter.namingTerms(), reading);
        }
        Mark mark = markOf(filter.state());
        if (mark != null) {
            return new Lead(
                    List.of(mark.term()),
                    fact -> Mark.of(fact) == mark || (mark == Mark.DIED && bringsDeadLetter(fact)),
                    false,
                    Set.of());
        }
        String queue = filter.queue();
        if (queue != null && filter.toMillis() == Long.MAX_VALUE) {
            Set<Long> ids = reading.queueIds(queue);
            return new Lead(
                    ids.stream().map(Term.QUEUE::of).toList(),
                    fact -> beginsHold(fact)
                            || (!(fact instanceof MessageFacts.Moved) && ids.contains(Trace.queueOf(fact))),
                    false,
                    ids);
        }
        String exchange = filter.exchange();
        return atPublish(
                List.of(exchange == null ? Term.HOST.of(reading.hostId()) : Term.EXCHANGE.of(exchange)), reading);
    }

    /**
     * Whether the search reaches a message through this fact of its trace. A delay or a prepare is indexed under the
     * queues that the message is meant for.
     */
    boolean leadsTo(Fact<?> fact, Story story) {
        Notes.Hold hold = story.message().notes().hold();
        boolean isMeantForOthers = !queueIds.isEmpty()
                && beginsHold(fact)
                && (hold == null || Collections.disjoint(hold.queueIds(), queueIds));
        return follows.test(fact) && !isMeantForOthers;
    }

    /** For a migrated dead letter, this is the only sign that it died at another broker. */
    private static boolean bringsDeadLetter(Fact<?> fact) {
        return fact instanceof MessageFacts.Enqueued enqueued
                && enqueued.entry().deadLetter();
    }

    private static boolean beginsHold(Fact<?> fact) {
        return fact instanceof Note.Delayed || fact instanceof Note.Prepared;
    }

    private static Lead atPublish(List<Long> terms, Reading reading) {
        long hostId = reading.hostId();
        return new Lead(
                terms,
                fact -> (fact instanceof Note.Published published && published.hostId() == hostId)
                        || (fact instanceof Note.Copied copied && copied.hostId() == hostId),
                true,
                Set.of());
    }

    private static @Nullable Mark markOf(@Nullable State state) {
        if (state == null) {
            return null;
        }
        return switch (state) {
            case DEAD -> Mark.DIED;
            case EXPIRED -> Mark.EXPIRED;
            case CANCELLED -> Mark.DELAYED;
            case ROLLED_BACK -> Mark.ROLLED_BACK;
            case UNROUTABLE -> Mark.UNROUTED;
            case DUPLICATE, REFUSED -> Mark.TURNED_AWAY;
            default -> null;
        };
    }
}
