package dev.waypost.engine.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A channel at one moment. */
public record ChannelView(
        int number,
        boolean confirming,
        boolean transactional,
        int prefetch,
        int unacked,
        List<ConsumerView> consumers,
        List<Holder> holders) {
    /** Unacked messages that no present consumer has: a cancelled one's, or without a tag, those of gets. */
    public record Holder(String queue, @Nullable String consumerTag, int unacked) {}
}
