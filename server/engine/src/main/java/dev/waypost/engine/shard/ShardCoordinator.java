package dev.waypost.engine.shard;

import dev.waypost.engine.admin.AdminOperations;
import dev.waypost.engine.api.admin.ShardAdmin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.link.ShardLinks;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.feature.policy.PolicyFollower;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.PendingOutputs;
import dev.waypost.engine.shard.move.MoveContext;
import dev.waypost.engine.shard.move.QueueMover;
import dev.waypost.engine.storage.ShardNotice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An engine's dealings with routers and with the other shards. */
public final class ShardCoordinator implements ShardAdmin {
    private final EngineContext context;
    private final MetadataFeed feed;
    private final MetadataPublisher publisher;
    private final Map<Integer, OutboxSender> senders = new HashMap<>();

    /** For the requests that wait: how far things had got when each was first tried. */
    private final Map<Connection, Long> awaited = new HashMap<>();

    private final List<Deferred> deferred = new ArrayList<>();
    private final QueueMover mover;
    private @Nullable ForwardReceiver receiver;
    private @Nullable OwnOutboxReader ownReader;

    /** How much this shard has had for routers and for other shards, up to some moment. */
    public record Progress(long metadataVersion, long sentCount) {}

    private record Deferred(BooleanSupplier isDue, Runnable action) {}

    public ShardCoordinator(
            MoveContext moves,
            Metadata metadata,
            FactRecorder recorder,
            ShardLinks links,
            PendingOutputs pendingOutputs,
            Supplier<List<String>> liveNodes) {
        this.context = moves.engine();
        this.mover = new QueueMover(moves);
        this.feed = new MetadataFeed(metadata, context.clock, liveNodes);
        this.publisher = new MetadataPublisher(metadata, recorder, context.outbox, feed);
        DeadlineQueue<OutboxSender> runs = context.clock.deadlines(OutboxSender::run);
        context.outbox.whenReady(target -> {
            if (target == context.shards.own()) {
                wakeOwnReader();
            } else {
                senders.computeIfAbsent(
                                target,
                                unused -> new OutboxSender(
                                        context, target, links, pendingOutputs, runs, mover::wakeSources))
                        .wake();
            }
        });
        context.queues.onDeletion(queue -> {
            if (queue.place().move() != null) {
                wakeOwnReader();
            }
            if ((queue.isLocal() || queue.place().isArriving()) && !context.shards.decidesMetadata()) {
                context.outbox.send(Shards.METADATA, new ShardNotice.QueueGone(queue.id()));
            }
        });
    }

    /** Call before the first request. The operators' classes come later than this one, since they include it. */
    public void receiveWith(
            FactRecorder recorder,
            PolicyFollower follower,
            AdminOperations admin,
            KeyOrdering keys,
            Deduplicator deduplicator) {
        receiver = new ForwardReceiver(
                context,
                new MetadataCopier(context, recorder, follower, admin.accounts(), admin.hosts(), mover),
                keys,
                deduplicator,
                mover);
        ownReader = new OwnOutboxReader(context, receiver, mover);
        context.outbox.announceTargets();
        if (mover.arriving() != null) {
            wakeOwnReader();
        }
    }

    @Override
    public int count() {
        return context.shards.count();
    }

    @Override
    public long metadataVersion() {
        return publisher.metadataVersion();
    }

    @Override
    public void growTo(int count) {
        publisher.growTo(count);
    }

    @Override
    public List<String> move(String host, String queue, int target) {
        return mover.move(host, queue, target);
    }

    public Event resumeConsumer(Channel channel, ShardRequest.ResumeConsumer request) {
        return mover.resume(channel, request.consumer());
    }

    /** Null if the request has to be retried in a later round. */
    public @Nullable Event handle(Connection connection, ShardRequest request) {
        if (connection.isForceClosed()) {
            // Its disconnect is queued behind this request.
            awaited.remove(connection);
            return Event.DONE;
        }
        if (request instanceof ShardRequest.Forward forward) {
            Event answer = Objects.requireNonNull(receiver).receive(forward);
            if (mover.arriving() != null) {
                wakeOwnReader();
            }
            return answer;
        } else if (request instanceof ShardRequest.ForwardPart part) {
            return Objects.requireNonNull(receiver).receivePart(part);
        } else if (request instanceof ShardRequest.FollowMetadata follow) {
            publisher.publish();
            return feed.follow(connection, follow.version());
        } else if (request instanceof ShardRequest.AwaitMetadata wanted) {
            return context.shards.metadataVersion() >= wanted.version() ? Event.DONE : null;
        } else if (request instanceof ShardRequest.AwaitForwarded) {
            return await(
                    connection, context.store.journal()::endAddress, address -> isForwardedUpTo(connection, address));
        }
        return await(connection, publisher::metadataVersion, feed::haveAllRouters);
    }

    public Progress progress() {
        return new Progress(publisher.metadataVersion(), context.outbox.sentCount());
    }

    /** Runs the action once the routers have the metadata, and the shards the messages, that have come since then. */
    public void afterSpreading(Progress before, Runnable action) {
        Progress now = progress();
        long address = context.store.journal().endAddress();
        when(
                () -> (now.metadataVersion() == before.metadataVersion() || feed.haveAllRouters(now.metadataVersion()))
                        && (now.sentCount() == before.sentCount() || context.outbox.isTakenUpTo(address)),
                action);
    }

    public void afterMetadata(long version, Runnable action) {
        when(() -> context.shards.metadataVersion() >= version, action);
    }

    /** Call before the round is sealed. */
    public void endRound() {
        mover.endRound();
        publisher.publish();
        if (!deferred.isEmpty()) {
            List<Deferred> earlier = List.copyOf(deferred);
            deferred.clear();
            earlier.forEach(next -> when(next.isDue(), next.action()));
        }
    }

    public void close() {
        senders.values().forEach(OutboxSender::close);
    }

    private void wakeOwnReader() {
        Objects.requireNonNull(ownReader).wake();
    }

    private void when(BooleanSupplier isDue, Runnable action) {
        if (isDue.getAsBoolean()) {
            action.run();
        } else {
            deferred.add(new Deferred(isDue, action));
        }
    }

    private boolean isForwardedUpTo(Connection connection, long address) {
        connection.setForwardedMask(Shards.in(connection.forwardedMask())
                .filter(shard -> !context.outbox.isTakenUpTo(shard, address))
                .map(shard -> 1 << shard)
                .sum());
        return connection.forwardedMask() == 0;
    }

    private @Nullable Event await(Connection connection, LongSupplier now, LongPredicate isReached) {
        if (!isReached.test(awaited.computeIfAbsent(connection, unused -> now.getAsLong()))) {
            return null;
        }
        awaited.remove(connection);
        return Event.DONE;
    }
}
