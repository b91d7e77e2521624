package dev.waypost.history.job;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageState;
import dev.waypost.history.trace.StoredMessage;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;

/** Cancels delayed messages, or releases them before they are due. */
public final class EndDelayAction extends BulkAction<EndDelayAction.Target> {
    static final String CANCEL = "cancel";
    static final String RELEASE = "release";
    private static final int TARGET_BYTES = 64;

    private final MessageSelection selection;
    private final boolean cancel;

    public EndDelayAction(MessageSelection selection, boolean cancel) {
        super(cancel ? CANCEL : RELEASE, new TargetFormat<>(Target::writeTo, Target::read, Target::blob));
        MessageState asked = selection.filter().state();
        if (asked != null && asked != MessageState.DELAYED) {
            throw Refusal.preconditionFailed(
                    "'filter.state' must be delayed: only delayed messages can be cancelled or released");
        }
        this.selection =
                new MessageSelection(selection.refs(), selection.filter().inState(MessageState.DELAYED));
        this.cancel = cancel;
    }

    @Override
    void writeTo(Encoder out) {
        selection.writeTo(out);
    }

    @Override
    void find(TargetSetBuilder<Target> set) {
        Permission permission = set.reader().permission();
        selection.addTo(set, TARGET_BYTES, trace -> {
            permission.requireOnExchange(AccessRight.WRITE, trace.message().exchange());
            PendingDelay delay = trace.delay();
            if (delay == null) {
                set.skip(SkipReason.NOT_DELAYED);
                return null;
            }
            set.count("delayed");
            return new Target(trace.blob(), delay.dueAtMillis(), delay.number());
        });
    }

    @Override
    Step stepFor(Target target, StoredMessage stored, HistoryReader reader, ActorRef by) {
        PendingDelay pending = new PendingDelay(
                stored.message(), stored.message().entryAt(stored.blob()), target.dueAtMillis(), target.number());
        return new Step(
                Shards.ofAddress(stored.blob().address()),
                0,
                admin -> admin.messages().endDelay(pending, cancel, by) ? null : SkipReason.NOT_DELAYED);
    }

    record Target(Extent blob, long dueAtMillis, long number) {
        static Target read(Decoder in) {
            return new Target(Extent.read(in), in.number(), in.number());
        }

        void writeTo(Encoder out) {
            blob.writeTo(out);
            out.number(dueAtMillis).number(number);
        }
    }
}
