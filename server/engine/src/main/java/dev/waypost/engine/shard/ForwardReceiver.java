package dev.waypost.engine.shard;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.shard.ForwardedMessage;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.publish.DueMessageRouter;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.IncomingMessage;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.shard.move.QueueMover;
import dev.waypost.engine.storage.ShardNotice;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Takes what other shards forward, each envelope once and in order. Their publishers were confirmed long ago, so
 * nothing is refused: a message enters even a queue that is full.
 */
final class ForwardReceiver {
    private final EngineContext context;
    private final MetadataCopier metadata;
    private final KeyOrdering keys;
    private final Deduplicator deduplicator;
    private final QueueMover mover;

    /** By sender: the stage with the parts of its next message. A new leader has none, and the sender starts again. */
    private final Map<Integer, Long> stages = new HashMap<>();

    ForwardReceiver(
            EngineContext context,
            MetadataCopier metadata,
            KeyOrdering keys,
            Deduplicator deduplicator,
            QueueMover mover) {
        this.mover = mover;
        this.context = context;
        this.metadata = metadata;
        this.keys = keys;
        this.deduplicator = deduplicator;
    }

    Event receivePart(ShardRequest.ForwardPart part) {
        long stage = stageOf(part.source());
        if (part.index() == 0) {
            context.staging.release(stage);
        }
        if (context.staging.blobsIn(stage).size() == part.index()) {
            context.staging.add(stage, context.messageStore.appendPart(part.content()));
        }
        return Event.DONE;
    }

    /** Null while the first message waits for the metadata. */
    @Nullable
    Event receive(ShardRequest.Forward request) {
        int source = request.source();
        long before = context.shards.receivedSequence(source);
        long received = before;
        boolean awaitsMetadata = false;
        for (ForwardedMessage forwarded : request.messages()) {
            List<Envelope> envelopes = forwarded.envelopes().stream()
                    .filter(envelope -> envelope.sequence() > before)
                    .toList();
            if (envelopes.isEmpty()) {
                continue;
            }
            Envelope last = envelopes.get(envelopes.size() - 1);
            // The shard of the metadata sends it along the same way, so waiting could not help.
            awaitsMetadata = source != Shards.METADATA && last.metadataVersion() > context.shards.metadataVersion();
            Message message = awaitsMetadata ? null : withLocalParts(source, forwarded.message());
            if (message == null) {
                break;
            }
            open(source, message, forwarded.address(), envelopes);
            received = last.sequence();
        }
        if (received > before) {
            context.shards.received(source, received);
        } else if (awaitsMetadata) {
            return null;
        }
        context.staging.release(stageOf(source));
        return new ShardEvent.Received(received);
    }

    /** Takes an entry of the outbox that is for this shard itself, and so is stored here already. */
    void takeOwn(Envelope envelope, Message message) {
        if (envelope.kind() == Envelope.Kind.NOTICE) {
            take(context.shards.own(), noticeIn(message));
            return;
        }
        Queue queue = context.queues.find(envelope.targetId());
        if (queue != null) {
            enqueue(queue, message, envelope.message(), envelope, context.enqueuer::enqueueHere);
        }
    }

    /** Null if some parts are missing. */
    private @Nullable Message withLocalParts(int source, Message message) {
        if (!message.isSplit()) {
            return message;
        }
        List<Extent> parts = context.staging.blobsIn(stageOf(source));
        return parts.size() == message.partCount() ? message.splitInto(List.copyOf(parts)) : null;
    }

    private void open(int source, Message message, long sourceAddress, List<Envelope> envelopes) {
        IndexEntry stored = null;
        for (Envelope envelope : envelopes) {
            switch (envelope.kind()) {
                case NOTICE -> takeOrDefer(source, noticeIn(message));
                case REPLY -> reply(envelope.targetId(), message);
                case UNROUTABLE -> keepUnroutable(envelope.targetId(), message, sourceAddress);
                default -> {
                    Queue queue = context.queues.find(envelope.targetId());
                    if (queue != null) {
                        stored = stored != null
                                ? stored
                                : store(context.topology.host(queue.host()), message, sourceAddress);
                        if (envelope.kind().isOfMove()) {
                            mover.take(queue, message, stored, envelope);
                        } else {
                            enqueue(queue, message, stored, envelope, context.enqueuer::enqueue);
                        }
                    }
                }
            }
        }
        // A due message whose queues have just been deleted would have had no route a moment later.
        MessageAnnotations.PendingRoute due = message.annotations().pendingRoute();
        if (stored == null && due != null && envelopes.get(0).kind() == Envelope.Kind.ENQUEUE) {
            keepUnroutable(due.hostId(), message, sourceAddress);
        }
    }

    private void keepUnroutable(long hostId, Message message, long sourceAddress) {
        VirtualHost host = context.topology.findHost(hostId);
        if (host != null) {
            DueMessageRouter.enqueueUnroutable(context, host, message, store(host, message, sourceAddress));
        }
    }

    private IndexEntry store(VirtualHost host, Message message, long sourceAddress) {
        MessageAnnotations annotations = message.annotations();
        Message copy = message.with(
                message.properties(), annotations.copiedFrom(sourceAddress).withLineage(annotations.lineage()));
        return context.messageStore.appendCopy(host.id(), copy, false, null);
    }

    private void enqueue(
            Queue queue,
            Message message,
            IndexEntry stored,
            Envelope envelope,
            BiFunction<Queue, IncomingMessage, @Nullable QueuedMessage> way) {
        QueuedMessage entered = way.apply(
                queue,
                new IncomingMessage(
                        envelope.message().deadLetter() ? stored.asDeadLetter() : stored,
                        envelope.queued().priority(),
                        envelope.millis(),
                        envelope.mayBeDuplicate() ? idIfRoom(queue, message) : null,
                        envelope.claim()));
        if (entered != null && entered.offset() >= 0) {
            keys.arrived(queue, entered, envelope.claim());
        }
    }

    /** A duplicate that gets through does less harm than a message that is lost, or a shard that takes no more. */
    private @Nullable IdHash idIfRoom(Queue queue, Message message) {
        IdHash id = Deduplicator.idOf(message, List.of(queue));
        try {
            deduplicator.checkRoom(id, List.of(queue));
            return id;
        } catch (Refusal refusal) {
            context.alarms.raise(
                    AlarmKind.MEMORY_BUDGET,
                    queue.host(),
                    queue.name(),
                    "A message from another shard has entered %s, and its duplicates may too: the broker %s."
                            .formatted(queue.resource(), refusal.getMessage()));
            return null;
        }
    }

    private void reply(long hostId, Message message) {
        VirtualHost host = context.topology.findHost(hostId);
        if (host != null) {
            DirectReplies.addressesOf(host.exchange(""), message)
                    .forEach(address -> context.replies.deliverHere(host, address, message));
        }
    }

    private static ShardNotice noticeIn(Message message) {
        return ShardNotice.read(new Decoder(WireStrings.copy(message.inlineBody())));
    }

    /** The key of a dead copy may be one of a queue that is arriving, which has yet to hear of that copy. */
    private void takeOrDefer(int source, ShardNotice notice) {
        if (notice instanceof ShardNotice.DeadCopyGone && mover.arriving() != null) {
            context.outbox.send(context.shards.own(), notice);
        } else {
            take(source, notice);
        }
    }

    private void take(int source, ShardNotice notice) {
        if (notice instanceof ShardNotice.MetadataCopied copied) {
            metadata.copy(copied.facts());
        } else if (notice instanceof ShardNotice.QueueGone gone) {
            Optional.ofNullable(context.queues.find(gone.queueId())).ifPresent(context.queueLifecycle::delete);
        } else if (notice instanceof ShardNotice.SystemQueueWanted wanted) {
            context.systemQueues.declare(wanted);
        } else if (notice instanceof ShardNotice.Moving moving) {
            Optional.ofNullable(context.queues.find(moving.queueId()))
                    .ifPresent(queue -> mover.take(source, queue, moving.notice()));
        } else if (notice instanceof ShardNotice.DeadCopyGone gone) {
            keys.removeDeadCopy(gone.queueId(), gone.address());
        }
    }

    private long stageOf(int source) {
        return stages.computeIfAbsent(source, unused -> context.staging.newStage());
    }
}
