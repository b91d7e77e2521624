package dev.waypost.engine.declare;

import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.damage.QuarantineQueues;
import dev.waypost.engine.queue.Queue;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Chooses the shard for a new queue: that of the queues which it belongs with, or else the one with the fewest. */
public record QueuePlacement(EngineContext context) {
    int shardFor(Queue queue) {
        // These hold little, or serve every shard.
        if (isFixed(queue)) {
            return Shards.METADATA;
        }
        return inSameGroup(queue)
                .or(() -> partnerOf(queue))
                .map(QueuePlacement::destinationOf)
                .orElseGet(this::leastLoaded);
    }

    private Optional<Queue> inSameGroup(Queue queue) {
        String group = queue.settings().shardGroup();
        if (group == null) {
            return Optional.empty();
        }
        context.budget.spend(context.queues.countIn(queue.host()));
        return context.queues.inHost(queue.host()).stream()
                .filter(other -> other != queue && group.equals(other.settings().shardGroup()))
                .findAny();
    }

    /** Where a queue is, or will be once it has moved. */
    public static int destinationOf(Queue queue) {
        QueueMove move = queue.place().move();
        return move == null ? queue.shard() : move.target();
    }

    /** A quarantine queue names messages by their addresses on its shard. */
    public static boolean canMove(Queue queue) {
        return !isFixed(queue) && !QuarantineQueues.isQuarantine(queue);
    }

    private static boolean isFixed(Queue queue) {
        return queue.declaration().exclusive()
                || queue.name().equals(SystemQueues.UNROUTABLE)
                || queue.name().equals(SystemQueues.UNDECIDED);
    }

    /** The queue, and all that belong on one shard with it. */
    public Set<Queue> groupOf(Queue queue) {
        Set<Queue> group = new LinkedHashSet<>();
        Set<String> names = new HashSet<>();
        for (ArrayDeque<Queue> open = new ArrayDeque<>(List.of(queue)); !open.isEmpty(); ) {
            Queue next = open.removeFirst();
            String name = next.settings().shardGroup();
            if (!isFixed(next) && group.add(next)) {
                partnerOf(next).ifPresent(open::add);
                if (name != null && names.add(name)) {
                    context.queues.inHost(next.host()).stream()
                            .filter(other -> name.equals(other.settings().shardGroup()))
                            .forEach(open::add);
                }
            }
        }
        return group;
    }

    /** A queue and its {@code NAME.dead}, whichever is declared first. */
    private Optional<Queue> partnerOf(Queue queue) {
        String origin = SystemQueues.originOfDeadQueue(queue.name());
        return Optional.ofNullable(context.queues.find(queue.host(), origin != null ? origin : queue.deadQueueName()))
                .filter(partner -> partner != queue);
    }

    /** The new queue itself is still counted on the shard of the metadata. */
    private int leastLoaded() {
        return IntStream.range(0, context.shards.count())
                .boxed()
                .min(Comparator.comparingInt(
                        shard -> context.queues.countOn(shard) - (shard == Shards.METADATA ? 1 : 0)))
                .orElseThrow();
    }
}
