package dev.waypost.history.search;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.history.index.IndexTerm;
import dev.waypost.history.index.RareEvent;
import dev.waypost.history.index.TimedFact;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageState;
import dev.waypost.history.trace.MessageTrace;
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
 * @param selects picks the facts that lead to a message. A message is reported at its first such fact
 * @param isAtPublish whether those facts have the time of the publish, and not a later time
 * @param queueIds the queues whose terms these are, if any
 */
record SearchPlan(Collection<Long> terms, Predicate<Fact> selects, boolean isAtPublish, Set<Long> queueIds) {
    static SearchPlan of(SearchFilter filter, HistoryReader reader) {
        if (!filter.identifyingTerms().isEmpty()) {
            return atPublish(filter.identifyingTerms(), reader);
        }
        RareEvent rareEvent = rareEventOf(filter.state());
        if (rareEvent != null) {
            return new SearchPlan(
                    List.of(rareEvent.term()),
                    fact -> RareEvent.of(fact) == rareEvent || (rareEvent == RareEvent.DIED && bringsDeadLetter(fact)),
                    false,
                    Set.of());
        }
        String queue = filter.queue();
        if (queue != null && filter.toMillis() == Long.MAX_VALUE) {
            Set<Long> ids = reader.queueIds(queue);
            return new SearchPlan(
                    ids.stream().map(IndexTerm.QUEUE::of).toList(),
                    fact -> beginsDelayOrPrepare(fact)
                            || (!(fact instanceof MessageFacts.Moved) && ids.contains(TimedFact.queueIdOf(fact))),
                    false,
                    ids);
        }
        String exchange = filter.exchange();
        return atPublish(
                List.of(exchange == null ? IndexTerm.HOST.of(reader.hostId()) : IndexTerm.EXCHANGE.of(exchange)),
                reader);
    }

    /**
     * Whether the search reaches a message through this fact of its trace. A delay or a prepare is indexed under the
     * queues that the message is meant for.
     */
    boolean leadsTo(Fact fact, MessageTrace trace) {
        MessageAnnotations.PendingRoute pendingRoute =
                trace.message().annotations().pendingRoute();
        boolean isMeantForOthers = !queueIds.isEmpty()
                && beginsDelayOrPrepare(fact)
                && (pendingRoute == null || Collections.disjoint(pendingRoute.queueIds(), queueIds));
        return selects.test(fact) && !isMeantForOthers;
    }

    /** For a migrated dead letter, this is the only sign that it died at another broker. */
    private static boolean bringsDeadLetter(Fact fact) {
        return fact instanceof MessageFacts.Enqueued enqueued
                && enqueued.entry().deadLetter();
    }

    private static boolean beginsDelayOrPrepare(Fact fact) {
        return fact instanceof HistoryNote.Delayed || fact instanceof HistoryNote.Prepared;
    }

    private static SearchPlan atPublish(List<Long> terms, HistoryReader reader) {
        long hostId = reader.hostId();
        return new SearchPlan(
                terms,
                fact -> (fact instanceof HistoryNote.Published published && published.hostId() == hostId)
                        || (fact instanceof HistoryNote.Copied copied && copied.hostId() == hostId),
                true,
                Set.of());
    }

    private static @Nullable RareEvent rareEventOf(@Nullable MessageState state) {
        if (state == null) {
            return null;
        }
        return switch (state) {
            case DEAD -> RareEvent.DIED;
            case EXPIRED -> RareEvent.EXPIRED;
            case CANCELLED -> RareEvent.DELAYED;
            case ROLLED_BACK -> RareEvent.ROLLED_BACK;
            case UNROUTABLE -> RareEvent.UNROUTED;
            case DUPLICATE, REFUSED -> RareEvent.TURNED_AWAY;
            default -> null;
        };
    }
}
