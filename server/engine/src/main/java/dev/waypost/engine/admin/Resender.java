package dev.waypost.engine.admin;

import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.publish.PublishValidator;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.Enqueuer;
import dev.waypost.engine.routing.IncomingMessage;
import dev.waypost.engine.runtime.HistoryRecorder;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.store.index.IndexEntry;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Sends a message from history to one queue again. Facts may refer only to live blobs, so the whole message is stored
 * anew.
 */
public final class Resender {
    private final Topology topology;
    private final MessageStore messageStore;
    private final Enqueuer enqueuer;
    private final HistoryRecorder history;

    public Resender(Topology topology, MessageStore messageStore, Enqueuer enqueuer, HistoryRecorder history) {
        this.topology = topology;
        this.messageStore = messageStore;
        this.enqueuer = enqueuer;
        this.history = history;
    }

    /**
     * Sends a copy of the message that was stored at an address. The copy bypasses de-duplication.
     *
     * @param parts the content of its body's parts, if it is split
     */
    public void resend(Queue queue, Message message, long address, List<byte[]> parts, ActorRef by) {
        QueueLengthLimit.requireRoom(queue, message.bodyBytes());
        Message copy = message.with(message.properties(), message.annotations().copiedFrom(address));
        if (copy.isSplit()) {
            copy = copy.splitInto(parts.stream()
                    .map(part -> messageStore.appendPart(ByteBuffer.wrap(part)))
                    .toList());
        }
        IndexEntry stored = messageStore.append(copy);
        history.note(new HistoryNote.Copied(
                topology.host(queue.host()).id(),
                stored.extent(),
                copy.annotations().origin(),
                false,
                history.writeActor(by)));
        enqueuer.enqueue(
                queue,
                new IncomingMessage(stored, copy.properties().priority(), PublishValidator.ttlMillis(copy), null));
    }
}
