package dev.waypost.history.job;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.history.search.SearchFilter;
import dev.waypost.history.trace.BodyAccess;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageState;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.history.trace.StoredMessage;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Enqueues a new copy of each message in one queue, in publish order. The job's counts are grouped by state. */
public final class ResendAction extends BulkAction<Extent> {
    static final String NAME = "resend";

    /** A body is in memory twice while it is stored again. */
    private static final int MAX_BODY_BYTES = 32 << 20;

    private static final int TARGET_BYTES = 32;

    private final MessageSelection selection;
    private final String queue;

    public ResendAction(MessageSelection selection, String queue) {
        super(NAME, new TargetFormat<>(Extent::writeTo, Extent::read, Function.identity()));
        this.selection = selection;
        this.queue = queue;
    }

    @Override
    void writeTo(Encoder out) {
        selection.writeTo(out);
        out.text(queue);
    }

    @Override
    public Optional<String> queue() {
        return Optional.of(queue);
    }

    @Override
    void find(TargetSetBuilder<Extent> set) {
        HistoryReader reader = set.reader();
        reader.permission().requireOnQueue(AccessRight.WRITE, queue);
        reader.broker().callMetadata(admin -> admin.messages().requireQueue(reader.host(), queue));
        selection.addTo(set, TARGET_BYTES, trace -> {
            SkipReason skip = reasonToSkip(trace);
            if (skip != null) {
                set.skip(skip);
                return null;
            }
            trace.bodyAccess().require();
            if (trace.message().bodyBytes() > MAX_BODY_BYTES) {
                throw Refusal.preconditionFailed("message %d is larger than the %d bytes that can be resent"
                        .formatted(trace.ref(), MAX_BODY_BYTES));
            }
            set.count(stateOf(trace).name().toLowerCase(Locale.ROOT));
            return trace.blob();
        });
    }

    /** A delayed, cancelled or duplicate message is resent only if it is selected by its ref or its state. */
    private @Nullable SkipReason reasonToSkip(MessageTrace trace) {
        if (trace.state().isUncommitted()) {
            return SkipReason.UNCOMMITTED;
        }
        if (trace.bodyAccess() == BodyAccess.NOT_KEPT || trace.bodyAccess() == BodyAccess.EXCLUSIVE) {
            return SkipReason.BODY_WITHHELD;
        }
        if (selection.refs() != null || selection.filter().state() != null) {
            return null;
        }
        return switch (stateOf(trace)) {
            case DELAYED -> SkipReason.DELAYED;
            case CANCELLED -> SkipReason.CANCELLED;
            case DUPLICATE -> SkipReason.DUPLICATE;
            default -> null;
        };
    }

    /** The message's state as the filter sees it. */
    private MessageState stateOf(MessageTrace trace) {
        SearchFilter filter = selection.filter();
        if (filter.state() != null) {
            return filter.state();
        }
        return filter.queue() == null ? trace.state() : trace.queues().getOrDefault(filter.queue(), trace.state());
    }

    @Override
    Step stepFor(Extent blob, StoredMessage stored, HistoryReader reader, ActorRef by) {
        Message message = stored.message();
        List<byte[]> parts = message.isSplit() ? reader.messages().body(message).toList() : List.of();
        return new Step(null, message.totalBytes(), admin -> {
            if (parts.size() != message.partCount()) {
                return SkipReason.GONE;
            }
            admin.messages().resend(reader.host(), queue, message, blob.address(), parts, by);
            return null;
        });
    }
}
