package dev.waypost.history.job;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.QueueSummary;
import dev.waypost.history.search.DeadLetterReader;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.StoredMessage;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Redrives a queue's dead letters to the queues that they came from, or discards them, in queue order. The job's counts
 * are grouped by those source queues.
 */
public final class DeadLetterAction extends BulkAction<DeadLetterAction.Target> {
    static final String REDRIVE = "redrive";
    static final String DISCARD = "discard";

    private final String queue;
    private final DeadLetterFilter filter;
    private final boolean redrive;

    public DeadLetterAction(String queue, DeadLetterFilter filter, boolean redrive) {
        super(redrive ? REDRIVE : DISCARD, new TargetFormat<>(Target::writeTo, Target::read, Target::blob));
        this.queue = queue;
        this.filter = filter;
        this.redrive = redrive;
    }

    @Override
    void writeTo(Encoder out) {
        filter.writeTo(out.text(queue));
    }

    @Override
    public Optional<String> queue() {
        return Optional.of(queue);
    }

    @Override
    void find(TargetSetBuilder<Target> set) {
        HistoryReader reader = set.reader();
        DeadLetterReader letters = new DeadLetterReader(reader, queue);
        QueueSummary source = letters.queue();
        if (source.exclusive()) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "queue '%s' is exclusive, so its messages are for its owner alone".formatted(source.name()));
        }
        // Whether the name means the queue or its dead queue can change after a dry run. Never discard on a guess.
        if (!redrive && !source.name().equals(queue)) {
            throw Refusal.preconditionFailed("queue '%s' holds no dead letters; to discard those of '%s', name that"
                    .formatted(queue, source.name()));
        }
        Map<String, Boolean> mayReturnTo = new HashMap<>();
        letters.forEach(letter -> {
            if (set.predatesJob(letter.stored().blob().address()) && filter.matches(letter)) {
                String diedIn = letter.cause().diedIn();
                if (redrive && !mayReturnTo.computeIfAbsent(diedIn, name -> mayReturnTo(name, reader))) {
                    set.skip(SkipReason.QUEUE_DELETED);
                } else {
                    set.count(diedIn);
                    set.add(new Target(source.id(), letter.listed().queued()));
                }
            }
            return set.reportProgress();
        });
    }

    /** Refuses a user who may not write to the queue. False if there is no such queue. */
    private static boolean mayReturnTo(String queue, HistoryReader reader) {
        reader.permission().requireOnQueue(AccessRight.WRITE, queue);
        return reader.broker().callMetadata(admin -> admin.messages().findQueue(reader.host(), queue) != null);
    }

    @Override
    Step stepFor(Target target, StoredMessage stored, HistoryReader reader, ActorRef by) {
        QueuedMessage queued = target.queued();
        return new Step(
                Shards.ofAddress(stored.blob().address()),
                redrive ? stored.blob().sizeBytes() : 0,
                admin -> {
                    if (!admin.messages().isQueued(target.queueId(), queued)) {
                        return SkipReason.GONE;
                    }
                    if (!redrive) {
                        return admin.messages().discard(target.queueId(), queued, by) ? null : SkipReason.GONE;
                    }
                    return admin.messages().redrive(target.queueId(), queued, stored.message(), by)
                            ? null
                            : SkipReason.QUEUE_DELETED;
                });
    }

    record Target(long queueId, QueuedMessage queued) {
        static Target read(Decoder in) {
            return new Target(in.number(), QueuedMessage.read(in));
        }

        void writeTo(Encoder out) {
            queued.writeTo(out.number(queueId));
        }

        Extent blob() {
            return queued.entry().extent();
        }
    }

    /** Selects dead letters. A null component matches all. */
    public record DeadLetterFilter(
            @Nullable Set<Long> refs,
            @Nullable String diedIn,
            @Nullable String reason,
            @Nullable String error,
            long toMillis) {
        static DeadLetterFilter read(Decoder in) {
            return new DeadLetterFilter(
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

        public boolean matchesAll() {
            return equals(new DeadLetterFilter(null, null, null, null, Long.MAX_VALUE));
        }

        boolean matches(DeadLetterReader.Letter letter) {
            return (refs == null
                            || refs.contains(letter.stored().origin())
                            || refs.contains(letter.stored().blob().address()))
                    && letter.listed().entry().enteredAtMillis() <= toMillis
                    && letter.cause().matches(diedIn, reason, error);
        }
    }
}
