package dev.waypost.history.job;

import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.history.job.DeadLetterAction.DeadLetterFilter;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.StoredMessage;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a bulk job does. The job first finds its targets and stores them as its <em>set</em>, and later acts on exactly
 * those. Each action checks the same permissions as the AMQP operations that it replaces.
 *
 * @param <T> a target: what the set stores for each message
 */
public abstract sealed class BulkAction<T> permits ResendAction, EndDelayAction, DeadLetterAction {
    final String name;
    final TargetFormat<T> targets;

    BulkAction(String name, TargetFormat<T> targets) {
        this.name = name;
        this.targets = targets;
    }

    static BulkAction<?> read(String name, Decoder in) {
        return switch (name) {
            case ResendAction.NAME -> new ResendAction(MessageSelection.read(in), in.text());
            case EndDelayAction.CANCEL, EndDelayAction.RELEASE ->
                new EndDelayAction(MessageSelection.read(in), name.equals(EndDelayAction.CANCEL));
            case DeadLetterAction.REDRIVE, DeadLetterAction.DISCARD ->
                new DeadLetterAction(in.text(), DeadLetterFilter.read(in), name.equals(DeadLetterAction.REDRIVE));
            default -> throw Refusal.preconditionFailed("this version does not know the action '" + name + "'");
        };
    }

    abstract void writeTo(Encoder out);

    /** The queue that it acts on, if that is one. The job is kept on that queue's shard. */
    public Optional<String> queue() {
        return Optional.empty();
    }

    /** Adds the targets in the order in which they are to be acted on. */
    abstract void find(TargetSetBuilder<T> set);

    abstract Step stepFor(T target, StoredMessage stored, HistoryReader reader, ActorRef by);

    /** How a target is stored in the set, and where its message is. */
    record TargetFormat<T>(BiConsumer<T, Encoder> writer, Function<Decoder, T> reader, Function<T, Extent> blobOf) {}

    /**
     * What an engine is to do for one message, and how much that writes.
     *
     * @param shard null for that of the job. On another, the effect may be applied twice and must then do nothing
     */
    record Step(@Nullable Integer shard, long sizeBytes, Effect effect) {}

    interface Effect {
        /** Runs on the engine's thread. Returns why the message was skipped, or null if it was not. */
        @Nullable
        SkipReason apply(AdminApi admin);
    }
}
