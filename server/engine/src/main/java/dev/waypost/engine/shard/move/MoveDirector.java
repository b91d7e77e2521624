package dev.waypost.engine.shard.move;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.MovedOffsets;
import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.declare.QueuePlacement;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.MovingQueues;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.MoveNotice;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** On the shard of the metadata: begins moves, one at a time, and takes each to its next phase. */
final class MoveDirector {
    private final EngineContext context;
    private final MovingQueues moving;
    private final Consumer<Queue> whenChanged;

    MoveDirector(EngineContext context, Consumer<Queue> whenChanged) {
        this.context = context;
        this.moving = context.queues.moving();
        this.whenChanged = whenChanged;
    }

    List<String> move(String host, String name, int target) {
        Queue named = context.queues.require(host, name);
        if (target < 0 || target >= context.shards.count()) {
            throw Refusal.preconditionFailed("there is no shard %d: they are numbered from 0 to %d"
                    .formatted(target, context.shards.count() - 1));
        }
        if (!QueuePlacement.canMove(named)) {
            throw Refusal.preconditionFailed(
                    named.resource() + " cannot move: it is exclusive, or the broker needs it where it is");
        }
        Set<Queue> group = new QueuePlacement(context).groupOf(named);
        List<Queue> elsewhere = group.stream()
                .filter(queue -> QueuePlacement.destinationOf(queue) != target)
                .toList();
        elsewhere.forEach(MoveDirector::requireMovable);
        elsewhere.forEach(queue -> moving.set(
                queue,
                queue.place().moveCount() + 1,
                new QueueMove(queue.shard(), target, QueueMove.Phase.WAITING, context.shards.count())));
        beginNext();
        return group.stream()
                .filter(queue -> queue.place().move() != null)
                .map(Queue::name)
                .toList();
    }

    void take(Queue queue, MoveNotice notice) {
        QueueMove move = Objects.requireNonNull(queue.place().move());
        if (notice instanceof MoveNotice.CaughtUp && move.phase() == QueueMove.Phase.COPYING) {
            enter(queue, QueueMove.Phase.SWITCHING);
        } else if (notice instanceof MoveNotice.Serving) {
            enter(queue, QueueMove.Phase.SETTLING);
        } else if (notice instanceof MoveNotice.Ended) {
            moving.set(queue, queue.place().moveCount(), null);
            whenChanged.accept(queue);
        }
        beginNext();
    }

    void beginNext() {
        List<Queue> all = moving.all();
        if (all.stream().noneMatch(queue -> moveOf(queue).isUnderWay())) {
            all.stream()
                    .filter(queue -> moveOf(queue).phase() == QueueMove.Phase.WAITING)
                    .findFirst()
                    .ifPresent(queue -> enter(queue, QueueMove.Phase.COPYING));
        }
    }

    private void enter(Queue queue, QueueMove.Phase phase) {
        QueueMove move = moveOf(queue);
        moving.set(
                queue,
                queue.place().moveCount(),
                new QueueMove(move.source(), move.target(), phase, context.shards.count()));
        whenChanged.accept(queue);
    }

    private static void requireMovable(Queue queue) {
        QueueMove move = queue.place().move();
        if (move != null) {
            throw Refusal.preconditionFailed(
                    move.phase() == QueueMove.Phase.SETTLING
                            ? "%s can move again once its consumers have acked what they got from shard %d"
                                    .formatted(queue.resource(), move.source())
                            : "%s is moving to shard %d".formatted(queue.resource(), move.target()));
        }
        if (queue.place().moveCount() == MovedOffsets.MAX_MOVES) {
            throw Refusal.preconditionFailed(
                    "%s has moved %d times, which is the limit".formatted(queue.resource(), MovedOffsets.MAX_MOVES));
        }
    }

    private static QueueMove moveOf(Queue queue) {
        return Objects.requireNonNull(queue.place().move());
    }
}
