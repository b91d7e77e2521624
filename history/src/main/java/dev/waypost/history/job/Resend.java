package dev.waypost.history.job;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.history.story.BodyAccess;
import dev.waypost.history.story.Reading;
import dev.waypost.store.segment.Extent;
import java.util.Comparator;
import java.util.List;

/**
 * Puts a new copy of each message into one queue, in the order in which they were published. It skips the uncommitted,
 * and those whose bodies nobody may read.
 */
public final class Resend extends Action {
    /** A body is in memory twice while it is stored again. */
    private static final int MAX_BODY_BYTES = 32 << 20;

    private final Selection selection;
    private final String queue;

    public Resend(Selection selection, String queue) {
        this.selection = selection;
        this.queue = queue;
    }

    @Override
    String name() {
        return "resend";
    }

    @Override
    void carryOut(Steps steps) {
        Reading reading = steps.reading();
        reading.permission().requireOnQueue(Right.WRITE, queue);
        reading.desk().ask(office -> office.queues().require(reading.host(), queue));
        List<Extent> blobs = selection.find(steps, story -> {
            if (story.state().isUncommitted()
                    || story.bodyAccess() == BodyAccess.NOT_KEPT
                    || story.bodyAccess() == BodyAccess.EXCLUSIVE) {
                return null;
            }
            story.bodyAccess().require();
            if (story.message().bodyBytes() > MAX_BODY_BYTES) {
                throw Refusal.preconditionFailed("message %d is larger than the %d bytes that can be resent"
                        .formatted(story.ref(), MAX_BODY_BYTES));
            }
            return story.blob();
        });
        blobs.sort(Comparator.comparingLong(Extent::address));
        steps.forEachStored(blobs, blob -> blob, (blob, stored) -> {
            Message message = stored.message();
            List<byte[]> parts =
                    message.isSplit() ? reading.contents().body(message).toList() : List.of();
            return steps.add(message.totalBytes(), office -> {
                boolean isWhole = parts.size() == message.partCount();
                if (isWhole) {
                    office.resends()
                            .resend(
                                    office.queues().require(reading.host(), queue),
                                    message,
                                    blob.address(),
                                    parts,
                                    steps.signature());
                }
                return isWhole;
            });
        });
    }
}
