package dev.waypost.history.job;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.refusal.Refusal;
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
    String name() {
        return cancel ? CANCEL : RELEASE;
    }

    @Override
    void writeTo(Encoder out) {
        selection.writeTo(out);
    }

    @Override
    void find(TargetSetBuilder<Target> set) {
        selection.addTo(set, this, TARGET_BYTES, trace -> {
            set.reader()
                    .permission()
                    .requireOnExchange(AccessRight.WRITE, trace.message().exchange());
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
    void writeTarget(Target target, Encoder out) {
        target.blob().writeTo(out);
        out.number(target.dueAtMillis()).number(target.number());
    }

    @Override
    Target readTarget(Decoder in) {
        return new Target(Extent.read(in), in.number(), in.number());
    }

    @Override
    Extent blobOf(Target target) {
        return target.blob();
    }

    @Override
    Step stepFor(Target target, StoredMessage stored, HistoryReader reader, ActorRef by) {
        PendingDelay pending = new PendingDelay(
                stored.message(), stored.message().entryAt(stored.blob()), target.dueAtMillis(), target.number());
        return new Step(0, admin -> admin.messages().endDelay(pending, cancel, by) ? null : SkipReason.NOT_DELAYED);
    }

    record Target(Extent blob, long dueAtMillis, long number) {}
}
