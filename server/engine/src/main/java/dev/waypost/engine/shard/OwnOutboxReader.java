package dev.waypost.engine.shard;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.shard.move.QueueMover;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.engine.storage.UnreadableMessage;
import java.util.Optional;

/**
 * Takes the outbox's entries for this shard itself. While a queue is arriving they wait until its source has handed it over,
 * and then go into it faster than new ones come.
 */
final class OwnOutboxReader implements MessageStore.Reader {
    private static final int MAX_IN_A_STEP = 4096;

    private final EngineContext context;
    private final ForwardReceiver receiver;
    private final QueueMover mover;
    private final DeadlineQueue<OwnOutboxReader> steps;

    OwnOutboxReader(EngineContext context, ForwardReceiver receiver, QueueMover mover) {
        this.context = context;
        this.receiver = receiver;
        this.mover = mover;
        this.steps = context.clock.deadlines(OwnOutboxReader::step);
    }

    @Override
    public void wake() {
        steps.makeDue(this);
    }

    private void step() {
        int own = context.shards.own();
        for (int count = 0; count < MAX_IN_A_STEP; count++) {
            Queue arriving = mover.arriving();
            if (arriving != null && !arriving.isLocal()) {
                return;
            }
            if (context.outbox.sizeFor(own) == 0) {
                Optional.ofNullable(arriving).ifPresent(mover::serve);
                return;
            }
            if (!takeOldest(own)) {
                return;
            }
        }
        wake();
    }

    /** Returns false while it is being read from disk. */
    private boolean takeOldest(int own) {
        Envelope oldest = context.outbox.upcoming(own).findFirst().orElse(null);
        if (oldest == null) {
            return false;
        }
        MessageStore messages = context.messageStore;
        Message message = messages.read(
                this, oldest.message(), () -> context.outbox.upcoming(own).map(Envelope::message));
        if (message == null) {
            UnreadableMessage damaged = messages.unreadable(this, oldest.message());
            if (damaged == null || !messages.quarantineDelayed(this, oldest.message(), damaged)) {
                return false;
            }
        }
        context.outbox.remove(own, 1);
        if (message != null) {
            receiver.takeOwn(oldest, message);
        }
        return true;
    }
}
