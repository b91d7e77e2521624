package dev.waypost.history.job;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.history.search.Filter;
import dev.waypost.history.story.BodyAccess;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.State;
import dev.waypost.history.story.Stored;
import dev.waypost.history.story.Story;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Enqueues a new copy of each message in one queue, in publish order. The job's counts are grouped by state. */
public final class Resend extends Action<Extent> {
    static final String NAME = "resend";

    /** A body is in memory twice while it is stored again. */
    private static final int MAX_BODY_BYTES = 32 << 20;

    private static final int TARGET_BYTES = 32;

    private final Selection selection;
    private final String queue;

    public Resend(Selection selection, String queue) {
        this.selection = selection;
        this.queue = queue;
    }

    static Resend read(Decoder in) {
        return new Resend(Selection.read(in), in.text());
    }

    @Override
    String name() {
        return NAME;
    }

    @Override
    void writeTo(Encoder out) {
        selection.writeTo(out);
        out.text(queue);
    }

    @Override
    void find(SetBuilder<Extent> set) {
        Reading reading = set.reading();
        reading.permission().requireOnQueue(Right.WRITE, queue);
        reading.desk().ask(office -> office.queues().require(reading.host(), queue));
        selection.addTo(set, this, TARGET_BYTES, story -> {
            Skip skip = reasonToSkip(story);
            if (skip != null) {
                set.skip(skip);
                return null;
            }
            story.bodyAccess().require();
            if (story.message().bodyBytes() > MAX_BODY_BYTES) {
                throw Refusal.preconditionFailed("message %d is larger than the %d bytes that can be resent"
                        .formatted(story.ref(), MAX_BODY_BYTES));
            }
            set.count(stateOf(story).name().toLowerCase(Locale.ROOT));
            return story.blob();
        });
    }

    /** A delayed, cancelled or duplicate message is resent only if it is selected by its ref or its state. */
    private @Nullable Skip reasonToSkip(Story story) {
        if (story.state().isUncommitted()) {
            return Skip.UNCOMMITTED;
        }
        if (story.bodyAccess() == BodyAccess.NOT_KEPT || story.bodyAccess() == BodyAccess.EXCLUSIVE) {
            return Skip.BODY_WITHHELD;
        }
        if (selection.refs() != null || selection.filter().state() != null) {
            return null;
        }
        return switch (stateOf(story)) {
            case DELAYED -> Skip.DELAYED;
            case CANCELLED -> Skip.CANCELLED;
            case DUPLICATE -> Skip.DUPLICATE;
            default -> null;
        };
    }

    /** The message's state as the filter sees it. */
    private State stateOf(Story story) {
        Filter filter = selection.filter();
        if (filter.state() != null) {
            return filter.state();
        }
        return filter.queue() == null ? story.state() : story.queues().getOrDefault(filter.queue(), story.state());
    }

    @Override
    void writeTarget(Extent blob, Encoder out) {
        blob.writeTo(out);
    }

    @Override
    Extent readTarget(Decoder in) {
        return Extent.read(in);
    }

    @Override
    Extent blobOf(Extent blob) {
        return blob;
    }

    @Override
    Step stepFor(Extent blob, Stored stored, Reading reading, Signature by) {
        Message message = stored.message();
        List<byte[]> parts =
                message.isSplit() ? reading.contents().body(message).toList() : List.of();
        return new Step(message.totalBytes(), office -> {
            if (parts.size() != message.partCount()) {
                return Skip.GONE;
            }
            office.resends().resend(office.queues().require(reading.host(), queue), message, blob.address(), parts, by);
            return null;
        });
    }
}
