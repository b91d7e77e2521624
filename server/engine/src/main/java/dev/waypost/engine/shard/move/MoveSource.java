package dev.waypost.engine.shard.move;

import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.queue.MoveProgress;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.QueueConsumers;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.storage.MoveNotice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The source's part of one move. What it has to know after a restart is in the queue's {@link MoveProgress}. */
final class MoveSource {
    private static final int KEYS_IN_A_NOTICE = 2048;

    final Queue queue;
    private final MoveContext context;
    private final int target;
    private final Runnable wake;
    private final BacklogCopier copier;
    private final RestSender rest;
    /** The consumers that have gone to the target and hold deliveries here, with how many it has been told of. */
    private final Map<Subscription, Integer> movedConsumers = new LinkedHashMap<>();

    private int consumerCount;
    private boolean hasCaughtUp;

    MoveSource(MoveContext context, Queue queue, Consumer<MoveSource> wake) {
        this.context = context;
        this.queue = queue;
        this.target = move().target();
        this.wake = () -> wake.accept(this);
        this.copier = new BacklogCopier(context, queue, target, this.wake);
        this.rest = new RestSender(context, queue, target, this.wake);
    }

    void step() {
        switch (queue.place().stage()) {
            case BEGUN -> copy();
            case FENCED -> {
                copier.step();
                if (sendRest() && copier.isDone()) {
                    handOver();
                }
            }
            case HANDED_OVER -> {
                if (sendRest() && queue.inFlightCount() == 0 && move().phase() == QueueMove.Phase.SETTLING) {
                    context.send(target, queue, new MoveNotice.Settled());
                    enter(MoveProgress.Stage.SETTLED);
                }
            }
            default -> {}
        }
    }

    void moved(MessageFacts.Moved move, boolean wasInIndex) {
        if (wasInIndex) {
            copier.leftIndex(move.queued());
        } else if (!queue.isLocal()) {
            rest.settled(move);
            wake.run();
        }
    }

    /** Those that have gone to the target, and still hold deliveries here. */
    List<Subscription> movedConsumers() {
        return List.copyOf(movedConsumers.keySet());
    }

    BacklogCopier copier() {
        return copier;
    }

    private void copy() {
        copier.step();
        if (!copier.isNearlyDone()) {
            return;
        }
        if (move().phase() == QueueMove.Phase.COPYING && !hasCaughtUp) {
            hasCaughtUp = true;
            context.send(Shards.METADATA, queue, new MoveNotice.CaughtUp());
        } else if (move().phase() == QueueMove.Phase.SWITCHING && isFlushed()) {
            fence();
        }
    }

    /** Whether no other shard has anything more for the queue on its way here. */
    private boolean isFlushed() {
        int flushedMask = queue.place().progress().flushedMask();
        return IntStream.range(0, move().shardCount())
                .allMatch(shard -> shard == move().source() || (flushedMask & 1 << shard) != 0);
    }

    private void fence() {
        copier.flush();
        List<MoveNotice.LockedKey> locked = context.keys().lockedElsewhere(queue);
        for (int from = 0; from < locked.size(); from += KEYS_IN_A_NOTICE) {
            context.send(
                    target,
                    queue,
                    new MoveNotice.KeysLocked(locked.subList(from, Math.min(locked.size(), from + KEYS_IN_A_NOTICE))));
        }
        enter(MoveProgress.Stage.FENCED);
        QueueConsumers consumers = context.engine().consumers.of(queue);
        List<Subscription> leaving = consumers.subscriptions();
        consumerCount = leaving.size();
        leaving.forEach(consumer -> tell(consumer, consumers.isElected(consumer), true));
        leaving.forEach(context.engine().consumers::remove);
        context.engine().queueLifecycle.renewLease(queue);
    }

    /** A consumer gets room on the target only once what it has returned is on its way there. */
    private boolean sendRest() {
        boolean isSent = rest.step();
        if (isSent) {
            List.copyOf(movedConsumers.entrySet()).stream()
                    .filter(told -> told.getKey().unackedCount() != told.getValue())
                    .forEach(told -> tell(told.getKey(), false, false));
        }
        return isSent;
    }

    private void tell(Subscription consumer, boolean isElected, boolean isFirst) {
        int heldCount = consumer.unackedCount();
        movedConsumers.compute(consumer, (same, before) -> heldCount == 0 ? null : heldCount);
        Connection connection = consumer.channel().connection();
        connection.setForwardedMask(connection.forwardedMask() | 1 << target);
        consumer.channel()
                .send(new ShardEvent.ConsumerMoved(
                        consumer.tag(),
                        queue.id(),
                        target,
                        consumer.options(),
                        consumer.prefetch(),
                        heldCount,
                        isElected,
                        isFirst));
    }

    private void handOver() {
        copier.flush();
        List<MoveNotice.Tail> tails = queue.levels().stream()
                .map(level -> new MoveNotice.Tail(level.priority(), level.tail()))
                .toList();
        context.send(target, queue, new MoveNotice.HandedOver(tails, queue.ttlRaises(), consumerCount));
        context.moving().clear(queue);
        context.keys().sentAll(queue);
        context.seenIds().dropAll(queue.id());
        enter(MoveProgress.Stage.HANDED_OVER);
    }

    private void enter(MoveProgress.Stage stage) {
        context.moving().advance(queue, queue.place().progress().at(stage));
        wake.run();
    }

    private QueueMove move() {
        return Objects.requireNonNull(queue.place().move());
    }
}
