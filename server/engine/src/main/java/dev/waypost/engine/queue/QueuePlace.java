package dev.waypost.engine.queue;

import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.api.shard.Shards;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a queue is, as one shard sees it.
 *
 * @param own that shard
 * @param shard the one that messages and requests for the queue are sent to
 * @param moveCount how many moves it has begun
 */
public record QueuePlace(
        int own, int shard, int moveCount, @Nullable QueueMove move, MoveProgress progress) {
    /** Shared, since nearly every queue has one of these. */
    private static final QueuePlace[] UNMOVED = IntStream.range(0, Shards.MAX * Shards.MAX)
            .mapToObj(i -> new QueuePlace(i / Shards.MAX, i % Shards.MAX, 0, null, MoveProgress.NONE))
            .toArray(QueuePlace[]::new);

    static QueuePlace of(int own, int shard) {
        return UNMOVED[own * Shards.MAX + shard];
    }

    /** Whether this shard delivers its messages. For a moment of a move, none does. */
    public boolean isLocal() {
        if (move == null) {
            return shard == own;
        }
        return isSource() ? stage() == MoveProgress.Stage.BEGUN : isTarget() && stage() != MoveProgress.Stage.BEGUN;
    }

    public boolean isSource() {
        return move != null && move.source() == own;
    }

    public boolean isTarget() {
        return move != null && move.target() == own;
    }

    /** Whether it is placed on this shard, which has yet to get all that came before. */
    public boolean isArriving() {
        return isTarget() && shard == own && stage() != MoveProgress.Stage.SERVING;
    }

    /** Whether the messages here are only copies of those that the source has, or had until a moment ago. */
    public boolean isCopy() {
        return isTarget() && stage() == MoveProgress.Stage.BEGUN;
    }

    /** Whether the ready index here is the queue's own, and no other shard has more than a copy of it. */
    public boolean hasIndex() {
        return isLocal() || (isSource() && stage() == MoveProgress.Stage.FENCED);
    }

    public MoveProgress.Stage stage() {
        return progress.stage();
    }

    QueuePlace with(int count, @Nullable QueueMove changed) {
        boolean hasSwitched = changed != null && changed.phase().compareTo(QueueMove.Phase.SWITCHING) >= 0;
        return new QueuePlace(
                own,
                hasSwitched ? Objects.requireNonNull(changed).target() : shard,
                count,
                changed,
                changed == null ? MoveProgress.NONE : progress);
    }

    QueuePlace with(MoveProgress changed) {
        return new QueuePlace(own, shard, moveCount, move, changed);
    }
}
