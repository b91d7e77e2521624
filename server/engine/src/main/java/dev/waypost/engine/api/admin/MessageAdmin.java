package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.view.BlockedKey;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.api.view.QueueSummary;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lists live messages without delivering them, and acts on single messages that a search has found. */
public interface MessageAdmin {
    @Nullable
    QueueSummary findQueue(String host, String name);

    /** Refuses a name that no queue has, as do {@link #mostBlockedKeys} and {@link #resend}. */
    QueueSummary requireQueue(String host, String name);

    /** The queue {@code NAME.dead} that has the dead letters of a queue that exists, if there is one. */
    @Nullable
    QueueSummary findDeadQueue(String host, String name);

    /** The next queues of all hosts in order of id, from this id on. */
    List<QueueSummary> queuesFrom(long id, int limit);

    /** Delayed and prepared messages, if asked for, are those of all hosts. A missing queue has no messages. */
    MessageListing listQueue(String host, String name, Set<ListedMessage.Status> statuses);

    /** The same for all queues of a host. It takes several turns, and is ready once the request is answered. */
    Supplier<MessageListing> listHost(String host, Set<ListedMessage.Status> statuses);

    /** The order keys with the most messages waiting. */
    List<BlockedKey> mostBlockedKeys(String host, String queue, int limit);

    /** Enqueues a copy of the message that was stored at an address. The parts are those of a split body. */
    void resend(String host, String queue, Message message, long address, List<byte[]> parts, ActorRef by);

    boolean isQueued(long queueId, QueuedMessage message);

    /** For a dead letter that {@link #isQueued}. Returns false if the queue that it died in is gone. */
    boolean redrive(long queueId, QueuedMessage queued, Message letter, ActorRef by);

    /** Returns false if the message is no longer queued. */
    boolean discard(long queueId, QueuedMessage queued, ActorRef by);

    boolean isCancelledOrReleased(PendingDelay delay);

    boolean wasReleased(PendingDelay delay);

    /** Cancels a delayed message, or routes it now. Returns false if it is too late for either. */
    boolean endDelay(PendingDelay delay, boolean cancel, ActorRef by);

    void purgeAllQueues();
}
