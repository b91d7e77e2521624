package dev.waypost.engine.api.view;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An immutable snapshot of a channel. */
public record ChannelView(
        int number,
        boolean confirming,
        boolean transactional,
        int prefetch,
        int unacked,
        List<ConsumerView> consumers,
        List<UnackedCount> unackedWithoutConsumer) {
    ChannelView plus(ChannelView other) {
        return new ChannelView(
                number,
                confirming || other.confirming,
                transactional || other.transactional,
                Math.max(prefetch, other.prefetch),
                unacked + other.unacked,
                Stream.concat(consumers.stream(), other.consumers.stream()).toList(),
                Stream.concat(unackedWithoutConsumer.stream(), other.unackedWithoutConsumer.stream())
                        .toList());
    }

    /** Unacked messages of a cancelled consumer, or of {@code basic.get} if the tag is null. */
    public record UnackedCount(String queue, @Nullable String consumerTag, int unacked) {}
}
