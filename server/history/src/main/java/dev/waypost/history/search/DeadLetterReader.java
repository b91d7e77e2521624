package dev.waypost.history.search;

import static dev.waypost.engine.api.view.ListedMessage.Status.BLOCKED;
import static dev.waypost.engine.api.view.ListedMessage.Status.READY;
import static dev.waypost.engine.api.view.ListedMessage.Status.RETRYING;
import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.message.LastDeath;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.api.view.QueueSummary;
import dev.waypost.history.trace.BrokerAccess;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the dead letters in a queue. If that queue holds none, it reads the queue's dead queue instead. */
public final class DeadLetterReader {
    private static final int LETTERS_PER_READ = 256;

    private final HistoryReader reader;
    private final SourceQueue source;

    public DeadLetterReader(HistoryReader reader, String queue) {
        reader.permission().requireOnQueue(AccessRight.READ, queue);
        this.reader = reader;
        String host = reader.host();
        String holder = holderOf(reader.broker(), host, queue).name();
        // A message that waits for a retry may hold the key of others, so it comes first.
        this.source = reader.broker()
                .callShardOf(
                        host,
                        holder,
                        admin -> new SourceQueue(
                                admin.messages().requireQueue(host, holder),
                                Stream.of(Set.of(RETRYING), Set.of(READY, BLOCKED))
                                        .map(statuses -> admin.messages().listQueue(host, holder, statuses))
                                        .toList()));
        reader.permission().requireOnQueue(AccessRight.READ, source.queue().name());
    }

    private static QueueSummary holderOf(BrokerAccess broker, String host, String queue) {
        return broker.callShardOf(host, queue, admin -> {
            QueueSummary named = admin.messages().requireQueue(host, queue);
            QueueSummary dead =
                    named.deadLetterCount() > 0 ? null : admin.messages().findDeadQueue(host, queue);
            return dead == null ? named : dead;
        });
    }

    /** The queue that holds the dead letters. */
    public QueueSummary queue() {
        return source.queue();
    }

    /** Visits the dead letters in queue order, while the visitor returns true. */
    public void forEach(Predicate<Letter> visitor) {
        forEach(0, visitor);
    }

    /** Skips the first dead letters without reading them. */
    void forEach(long skipCount, Predicate<Letter> visitor) {
        List<ListedMessage> unread = new ArrayList<>();
        long[] passed = {0};
        Predicate<ListedMessage> collect = listed -> !listed.entry().deadLetter()
                || ++passed[0] <= skipCount
                || (unread.add(listed) && (unread.size() < LETTERS_PER_READ || read(unread, visitor)));
        if (source.queue().deadLetterCount() > 0
                && source.listings().stream().allMatch(listing -> listing.forEach(collect))) {
            read(unread, visitor);
        }
    }

    private boolean read(List<ListedMessage> unread, Predicate<Letter> visitor) {
        boolean wantsMore = reader.messages()
                .forEach(
                        unread,
                        listed -> listed.entry().extent(),
                        (listed, stored) -> visitor.test(new Letter(listed, stored, DeathCause.of(stored))));
        unread.clear();
        return wantsMore;
    }

    public record Letter(ListedMessage listed, StoredMessage stored, DeathCause cause) {}

    /** What dead letters are grouped and selected by. It has the error's first line, without any stack trace. */
    public record DeathCause(String diedIn, String reason, String error) {
        static DeathCause of(StoredMessage stored) {
            LastDeath death = requireNonNull(LastDeath.of(stored.message()));
            String firstLine = death.error().lines().findFirst().orElse("");
            return new DeathCause(death.queue(), death.reason(), firstLine);
        }

        /** The same cause, with stars for the numbers and ids in its error. */
        DeathCause generalized() {
            return new DeathCause(diedIn, reason, ErrorPattern.of(error));
        }

        /** A null argument matches all. The wanted error is either the exact line, or its pattern with stars. */
        public boolean matches(
                @Nullable String wantedQueue, @Nullable String wantedReason, @Nullable String wantedError) {
            return (wantedQueue == null || wantedQueue.equals(diedIn))
                    && (wantedReason == null || wantedReason.equals(reason))
                    && (wantedError == null || wantedError.equals(error) || wantedError.equals(ErrorPattern.of(error)));
        }
    }

    private record SourceQueue(QueueSummary queue, List<MessageListing> listings) {}
}
