package dev.waypost.engine.api.shard;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state of a channel that was opened while there was one shard, for the router to go on from.
 *
 * @param isUploading some parts of a body have arrived, and its publish has not
 * @param autoAckByConsumerTag every consumer, that of direct replies too
 * @param unacked by delivery tag: true for a consumer's delivery, and false for that of a {@code basic.get}
 * @param ackedInTransaction the same for the deliveries that a commit would settle
 */
public record ChannelDescription(
        int number,
        boolean isConfirming,
        long confirmedCount,
        boolean isTransactional,
        boolean isUploading,
        int prefetchPerConsumer,
        int prefetchPerChannel,
        String lastDeclaredQueue,
        @Nullable String replyAddress,
        @Nullable String replyTag,
        Map<String, Boolean> autoAckByConsumerTag,
        long lastTag,
        Map<Long, Boolean> unacked,
        Map<Long, Boolean> ackedInTransaction) {}
