package dev.waypost.engine.api.view;

import java.util.List;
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
    /** Unacked messages of a cancelled consumer, or of {@code basic.get} if the tag is null. */
    public record UnackedCount(String queue, @Nullable String consumerTag, int unacked) {}
}
