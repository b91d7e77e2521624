package dev.waypost.history.job;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.State;
import dev.waypost.history.story.Stored;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;

/** Cancels delayed messages, or releases them before they are due. */
public final class EndDelay extends Action<EndDelay.Timing> {
    static final String CANCEL = "cancel";
    static final String RELEASE = "release";
    private static final int TARGET_BYTES = 64;

    private final Selection selection;
    private final boolean cancel;

    public EndDelay(Selection selection, boolean cancel) {
        State asked = selection.filter().state();
        if (asked != null && asked != State.DELAYED) {
            throw Refusal.preconditionFailed(
                    "'filter.state' must be delayed: only delayed messages can be cancelled or released");
        }
        this.selection = new Selection(selection.refs(), selection.filter().inState(State.DELAYED));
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
    void find(SetBuilder<Timing> set) {
        selection.addTo(set, this, TARGET_BYTES, story -> {
            set.reading()
                    .permission()
                    .requireOnExchange(Right.WRITE, story.message().exchange());
            Delays.Pending delay = story.delay();
            if (delay == null) {
                set.skip(Skip.NOT_DELAYED);
                return null;
            }
            set.count("delayed");
            return new Timing(story.blob(), delay.dueAtMillis(), delay.number());
        });
    }

    @Override
    void writeTarget(Timing timing, Encoder out) {
        timing.blob().writeTo(out);
        out.number(timing.dueAtMillis()).number(timing.number());
    }

    @Override
    Timing readTarget(Decoder in) {
        return new Timing(Extent.read(in), in.number(), in.number());
    }

    @Override
    Extent blobOf(Timing timing) {
        return timing.blob();
    }

    @Override
    Step stepFor(Timing timing, Stored stored, Reading reading, Signature by) {
        Delays.Pending pending = new Delays.Pending(
                stored.message(),
                Shelf.entryOf(stored.message(), stored.blob()),
                timing.dueAtMillis(),
                timing.number());
        return new Step(0, office -> office.delays().endEarly(pending, cancel, by) ? null : Skip.NOT_DELAYED);
    }

    record Timing(Extent blob, long dueAtMillis, long number) {}
}
