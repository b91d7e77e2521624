package dev.waypost.engine.admin;

import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.publish.PublishValidator;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.MessageCopy;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Sends a message from history to one queue again. Facts may refer only to live blobs, so the whole message is stored
 * anew.
 */
public record Resender(EngineContext context) {
    /**
     * Sends a copy of the message that was stored at an address. The copy bypasses de-duplication.
     *
     * @param parts the content of its body's parts, if it is split
     */
    void resend(Queue queue, Message message, long address, List<byte[]> parts, ActorRef by) {
        QueueLengthLimit.requireRoom(queue, message.bodyBytes());
        Message copy = message.with(message.properties(), message.annotations().copiedFrom(address));
        if (copy.isSplit()) {
            copy = copy.splitInto(parts.stream()
                    .map(part -> context.messageStore.appendPart(ByteBuffer.wrap(part)))
                    .toList());
        }
        context.enqueuer.enqueueCopy(MessageCopy.resend(copy, PublishValidator.ttlMillis(copy), by), List.of(queue));
    }
}
