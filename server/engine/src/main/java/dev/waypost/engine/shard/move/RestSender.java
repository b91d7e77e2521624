package dev.waypost.engine.shard.move;

import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.feature.order.KeyHandOver;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.MoveNotice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;

/**
 * On the source of a move, from the fence on: hands over the messages that have left the ready index. A delivery stays
 * until its consumer has settled it, and is handed over then if it is to be delivered again or dead-lettered.
 */
final class RestSender {
    private static final int MAX_IN_A_STEP = 2048;
    private static final int MAX_IN_A_LISTING = 65_536;
    /** A listing may miss a timer that changes its bucket. One that so many miss is lost, and has had its alarm. */
    private static final int MAX_EMPTY_LISTINGS = 5;

    private final MoveContext context;
    private final Queue queue;
    private final int target;
    private final Runnable wake;
    private final ArrayDeque<ListedMessage> parked = new ArrayDeque<>();
    private final List<Long> releasedKeys = new ArrayList<>();
    private boolean isListing;
    private int emptyListingCount;

    RestSender(MoveContext context, Queue queue, int target, Runnable wake) {
        this.context = context;
        this.queue = queue;
        this.target = target;
        this.wake = wake;
    }

    /** Call when a delivery has been settled. */
    void settled(MessageFacts.Moved move) {
        if (move.to() == DeliveryState.PARKED) {
            parked.addLast(new ListedMessage(
                    queue.id(),
                    move.queued(),
                    ListedMessage.Status.RETRYING,
                    move.reason().untilMillis()));
        } else if (move.to() == DeliveryState.REMOVED && move.queued().entry().isKeyed()) {
            releasedKeys.add(move.queued().entry().orderKey());
        }
    }

    /** Returns whether only deliveries are left. If not, the sender is woken again. */
    boolean step() {
        if (!releasedKeys.isEmpty()) {
            context.send(target, queue, new MoveNotice.KeysReleased(releasedKeys));
            releasedKeys.clear();
        }
        for (int count = 0; sendOne(); count++) {
            if (count == MAX_IN_A_STEP) {
                wake.run();
                return false;
            }
        }
        if (queue.blockedCount() + queue.retryingCount() == 0 || emptyListingCount == MAX_EMPTY_LISTINGS) {
            return true;
        }
        listParked();
        return false;
    }

    private boolean sendOne() {
        for (PriorityLevel level : queue.levels()) {
            QueuedMessage requeued = level.firstRequeued();
            if (requeued != null) {
                send(Envelope.Kind.REQUEUED, requeued, 0);
                return true;
            }
        }
        if (!queue.deadLettering().isEmpty()) {
            Map.Entry<QueuedMessage, MoveReason> dying =
                    queue.deadLettering().entrySet().iterator().next();
            if (!dying.getValue().error().isEmpty()) {
                context.send(
                        target,
                        queue,
                        new MoveNotice.NextFailedWith(dying.getValue().error()));
            }
            send(kindOf(dying.getValue().cause()), dying.getKey(), 0);
            return true;
        }
        ListedMessage next = parked.pollFirst();
        if (next != null && queue.isParked(next.queued())) {
            send(
                    next.status() == ListedMessage.Status.BLOCKED ? Envelope.Kind.BLOCKED : Envelope.Kind.RETRYING,
                    next.queued(),
                    next.dueAtMillis());
        }
        return next != null;
    }

    private void send(Envelope.Kind kind, QueuedMessage queued, long dueAtMillis) {
        KeyHandOver keys = context.keys();
        context.engine()
                .outbox
                .move(
                        target,
                        kind,
                        queue,
                        queued,
                        dueAtMillis,
                        keys.holdsKey(queue, queued),
                        keys.claimOf(queue, queued));
        context.moving().handOver(queue, queued);
        keys.sent(queue, queued);
    }

    private void listParked() {
        if (isListing) {
            return;
        }
        isListing = true;
        MessageListing listing = context.lister()
                .list(List.of(queue), EnumSet.of(ListedMessage.Status.BLOCKED, ListedMessage.Status.RETRYING));
        context.read(
                () -> {
                    List<ListedMessage> found = new ArrayList<>();
                    listing.forEach(listed -> found.add(listed) && found.size() < MAX_IN_A_LISTING);
                    return found;
                },
                found -> {
                    isListing = false;
                    emptyListingCount = found.isEmpty() ? emptyListingCount + 1 : 0;
                    parked.addAll(found);
                    wake.run();
                });
    }

    private static Envelope.Kind kindOf(MoveCause death) {
        return switch (death) {
            case REJECTED -> Envelope.Kind.REJECTED;
            case EXPIRED -> Envelope.Kind.EXPIRED;
            case OVERFLOWED -> Envelope.Kind.OVERFLOWED;
            default -> Envelope.Kind.EXHAUSTED;
        };
    }
}
