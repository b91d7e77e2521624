package dev.waypost.engine.declare;

import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Chooses the shard for a new queue: that of the queues which it belongs with, or else the one with the fewest. */
record QueuePlacement(EngineContext context) {
    int shardFor(Queue queue) {
        // These hold little, or serve every shard.
        if (queue.declaration().exclusive()
                || queue.name().equals(SystemQueues.UNROUTABLE)
                || queue.name().equals(SystemQueues.UNDECIDED)) {
            return Shards.METADATA;
        }
        return inSameGroup(queue).or(() -> partnerOf(queue)).map(Queue::shard).orElseGet(this::leastLoaded);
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
