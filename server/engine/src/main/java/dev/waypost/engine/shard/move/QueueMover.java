package dev.waypost.engine.shard.move;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.storage.MoveNotice;
import dev.waypost.store.index.IndexEntry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One shard's part in the moves of queues: as their source, their target, the shard of the metadata, or any other. */
public final class QueueMover {
    private static final long RECHECK_DISK_MILLIS = 1000;

    private final MoveContext context;
    private final MoveDirector director;
    private final MovedConsumers consumers;
    private final MoveTarget target;
    private final Map<Queue, MoveSource> sources = new LinkedHashMap<>();
    private final DeadlineQueue<MoveSource> steps;

    public QueueMover(MoveContext context) {
        EngineContext engine = context.engine();
        this.context = context;
        this.director = new MoveDirector(engine, this::phaseChanged);
        this.consumers = new MovedConsumers(engine);
        this.target = new MoveTarget(context, consumers);
        this.steps = engine.clock.deadlines(this::step);
        context.moving()
                .listenOnSource((queue, move, wasInIndex) -> onSource(queue, source -> source.moved(move, wasInIndex)));
        context.deduplicator()
                .whenRememberedOnSource(
                        (queue, id) -> onSource(queue, source -> source.copier().remembered(id)));
        context.timeouts().whenTimedOut(this::timedOut);
        engine.queues.onPurge(queue -> onSource(queue, source -> source.copier().purged()));
        DeadlineQueue<MoveDirector> nextMove = engine.clock.deadlines(MoveDirector::beginNext);
        engine.queues.onDeletion(queue -> {
            endSource(queue);
            if (queue.place().move() != null && engine.shards.decidesMetadata()) {
                nextMove.makeDue(director);
            }
        });
        context.moving().all().forEach(this::resumeSource);
        if (engine.shards.decidesMetadata() && !context.moving().all().isEmpty()) {
            nextMove.makeDue(director);
        }
    }

    /** See {@link ShardAdmin#move}. */
    public List<String> move(String host, String queue, int shard) {
        return director.move(host, queue, shard);
    }

    /** Call in the round in which the metadata has changed a queue's move. */
    public void phaseChanged(Queue queue) {
        QueueMove move = queue.place().move();
        if (move == null) {
            endSource(queue);
        } else if (queue.place().isSource()) {
            resumeSource(queue);
        } else if (move.phase() == QueueMove.Phase.SWITCHING) {
            context.send(move.source(), queue, new MoveNotice.Flushed());
        }
    }

    public void take(int sender, Queue queue, MoveNotice notice) {
        QueueMove move = queue.place().move();
        if (move == null) {
            return;
        }
        if (notice instanceof MoveNotice.Flushed) {
            if (queue.place().isSource() && move.phase() == QueueMove.Phase.SWITCHING) {
                context.moving().advance(queue, queue.place().progress().flushedBy(sender));
                wakeSources();
            }
        } else if (notice instanceof MoveNotice.CaughtUp
                || notice instanceof MoveNotice.Serving
                || notice instanceof MoveNotice.Ended) {
            director.take(queue, notice);
        } else if (notice instanceof MoveNotice.ConsumerTimedOut slow) {
            consumersOf(queue).stream()
                    .filter(consumer -> noticeOfTimeout(consumer).equals(slow))
                    .forEach(context.timeouts()::cancel);
        } else {
            target.take(queue, notice);
        }
    }

    public void take(Queue queue, Message message, IndexEntry stored, Envelope envelope) {
        target.take(queue, message, stored, envelope);
    }

    public Event resume(Channel channel, ShardEvent.ConsumerMoved consumer) {
        return consumers.resume(channel, consumer);
    }

    /** The queue that is placed on this shard and has not all of its messages yet, if any. */
    public @Nullable Queue arriving() {
        return context.moving().all().stream()
                .filter(queue -> queue.place().isArriving())
                .findAny()
                .orElse(null);
    }

    /** Call once nothing waits for that queue any more. */
    public void serve(Queue queue) {
        target.serve(queue);
    }

    /** Call when another shard has taken some of the outbox. */
    public void wakeSources() {
        sources.values().forEach(steps::makeDue);
    }

    /** Call before the round is sealed. */
    public void endRound() {
        if (!sources.isEmpty()) {
            sources.values().forEach(source -> source.copier().flush());
        }
    }

    /** The consumer may have deliveries from both shards. The notice goes ahead of those that it has lost here. */
    private void timedOut(Subscription consumer) {
        Queue queue = consumer.consumers().queue();
        QueueMove move = queue.place().move();
        if (move != null && queue.place().isSource() && consumersOf(queue).contains(consumer)) {
            context.send(move.target(), queue, noticeOfTimeout(consumer));
        } else if (move != null && consumer.holdsSomeElsewhere()) {
            context.send(move.source(), queue, noticeOfTimeout(consumer));
        }
    }

    private List<Subscription> consumersOf(Queue queue) {
        MoveSource source = sources.get(queue);
        return source != null
                ? source.movedConsumers()
                : context.engine().consumers.of(queue).subscriptions();
    }

    private static MoveNotice noticeOfTimeout(Subscription consumer) {
        Channel channel = consumer.channel();
        return new MoveNotice.ConsumerTimedOut(channel.login().id(), channel.number(), consumer.tag());
    }

    /** Copies would fill the disk that blocked publishers no longer do. */
    private void step(MoveSource source) {
        QueueMove move = Objects.requireNonNull(source.queue.place().move());
        if (move.phase() == QueueMove.Phase.COPYING
                && context.engine().store.checkpointer().isShortOfDisk()) {
            steps.set(source, context.engine().clock.after(RECHECK_DISK_MILLIS));
        } else {
            source.step();
        }
    }

    private void resumeSource(Queue queue) {
        if (queue.place().isSource()
                && Objects.requireNonNull(queue.place().move()).phase() != QueueMove.Phase.WAITING) {
            steps.makeDue(sources.computeIfAbsent(queue, same -> new MoveSource(context, queue, this::wake)));
        }
    }

    private void wake(MoveSource source) {
        if (sources.get(source.queue) == source) {
            steps.makeDue(source);
        }
    }

    private void endSource(Queue queue) {
        Optional.ofNullable(sources.remove(queue)).ifPresent(steps::clear);
    }

    private void onSource(Queue queue, Consumer<MoveSource> action) {
        Optional.ofNullable(sources.get(queue)).ifPresent(action);
    }
}
