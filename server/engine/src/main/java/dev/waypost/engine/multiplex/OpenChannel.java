package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.shard.ChannelDescription;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.session.Subscription;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A channel from its opening to its close: its parts, its modes, and which shard each of its commands is for. */
final class OpenChannel {
    final AnswersInOrder answers;
    boolean isClosing;

    private final MultiplexedChannel channel;
    private final MultiplexedConnection connection;
    private final Map<Integer, ChannelPart> parts = new LinkedHashMap<>(4);
    private final ChannelTransaction transaction;
    private final ChannelConsumers consumers;
    private final ChannelPublisher publisher;
    private String lastDeclaredQueue = "";
    private boolean hasUsedAutoDelete;

    OpenChannel(MultiplexedChannel channel) {
        this(channel, null);
    }

    /** With a description, it goes on from a channel that its home has open already. */
    OpenChannel(MultiplexedChannel channel, @Nullable ChannelDescription state) {
        this.channel = channel;
        this.connection = channel.connection();
        this.answers = new AnswersInOrder(channel);
        this.transaction = new ChannelTransaction(channel, this::part);
        this.consumers = new ChannelConsumers(channel, this::part, parts.values(), transaction, answers);
        this.publisher = new ChannelPublisher(channel, this::part, transaction, answers, consumers::replyAddress);
        if (state == null) {
            // So that operators see the channel.
            part(connection.home());
            return;
        }
        ChannelPart home = new ChannelPart(connection.session(connection.home()), channel.number());
        home.markUsed();
        parts.put(home.shard(), home);
        lastDeclaredQueue = state.lastDeclaredQueue();
        if (state.isTransactional()) {
            transaction.resume(home.shard());
        }
        consumers.resume(state, home.shard());
        publisher.resume(state, home.shard());
    }

    List<ChannelPart> parts() {
        return List.copyOf(parts.values());
    }

    /** Returns false if it had none there. */
    boolean removePart(int shard) {
        return parts.remove(shard) != null;
    }

    boolean hasUnansweredWritesOn(int shard) {
        ChannelPart part = parts.get(shard);
        return part != null && part.hasUnansweredWrites();
    }

    /** An answer must not overtake those of earlier publishes and acks. */
    boolean mayBegin(Command command) {
        Request request = command.request();
        return answers.isEmpty()
                || request instanceof Request.Settle
                || request instanceof Request.BodyPart
                || (request instanceof Request.Publish && publisher.isConfirming());
    }

    void begin(Command command) {
        Request request = command.request();
        if (request instanceof Request.Publish publish) {
            publisher.publish(command, publish);
        } else if (request instanceof Request.Settle settle) {
            consumers.settle(command, settle);
        } else if (request instanceof Request.BodyPart part) {
            publisher.upload(command, part);
        } else if (request instanceof Request.DeclareExchange
                || request instanceof Request.DeleteExchange
                || request instanceof Request.Bind
                || request instanceof Request.Unbind) {
            changeMetadata(command);
        } else if (!beginOnQueue(command) && !beginOnChannel(command)) {
            // The rest needs no particular shard, or is wrong, which the shard will say.
            ask(command, connection.home(), answer -> connection.answer(command, answer));
        }
    }

    void receive(int shard, Event event) {
        if (event instanceof Event.Confirmed
                || event instanceof Event.Nacked
                || event instanceof Event.Duplicate
                || event instanceof Event.Returned) {
            publisher.receive(shard, event);
        } else {
            consumers.receive(shard, event);
        }
    }

    /**
     * Adds steps that end once no router sends a message to a queue that has gone with one of this channel's consumers.
     */
    void awaitAutoDeletion() {
        if (hasUsedAutoDelete) {
            channel.next(() -> channel.call(connection.session(Shards.METADATA), new ShardRequest.AwaitRouters()));
            parts.values().stream()
                    .filter(ChannelPart::isUsed)
                    .forEach(part -> channel.call(part.session, new ShardRequest.AwaitForwarded()));
        }
    }

    /** From now on it asks nothing more of the shards by itself. */
    void beginClosing() {
        consumers.beginClosing();
    }

    private boolean beginOnQueue(Command command) {
        Request request = command.request();
        if (request instanceof Request.DeclareQueue declare) {
            declare(command, declare.queue().name());
        } else if (request instanceof Request.InspectQueue inspect) {
            askQueue(command, inspect.name(), (shard, answer) -> connection.answer(command, remember(answer)));
        } else if (request instanceof Request.PurgeQueue purge) {
            askQueue(command, purge.name(), (shard, answer) -> connection.answer(command, answer));
        } else if (request instanceof Request.DeleteQueue delete) {
            askQueue(command, delete.name(), (shard, answer) -> afterDeletion(command, shard, answer));
        } else if (request instanceof Request.Get get) {
            askQueue(
                    command,
                    get.queue(),
                    (shard, answer) -> connection.answer(command, consumers.got(shard, get, answer)));
        } else if (request instanceof Request.Consume consume && consumers.shardOf(consume.tag()) < 0) {
            String name = consume.queue().isEmpty() ? lastDeclaredQueue : consume.queue();
            hasUsedAutoDelete |= connection.table().isAutoDelete(connection.host(), name);
            askQueue(
                    command,
                    consume.queue(),
                    (shard, answer) -> connection.answer(command, consumers.started(shard, consume, answer)));
        } else {
            return false;
        }
        return true;
    }

    private boolean beginOnChannel(Command command) {
        Request request = command.request();
        if (request instanceof Request.Consume repeated) {
            channel.barrier(-1);
            channel.then(() -> channel.call(
                    part(connection.home()), new Request.Refuse(Subscription.tagInUse(repeated.tag())), answer -> {}));
        } else if (request instanceof Request.Cancel cancel && consumers.shardOf(cancel.tag()) >= 0) {
            cancel(command, cancel.tag());
        } else if (request instanceof Request.SetPrefetch limit) {
            inTurn(command, () -> consumers.limit(limit));
        } else if (request instanceof Request.SelectConfirms && !transaction.isSelected()) {
            inTurn(command, () -> select(request, publisher::selectConfirms));
        } else if (request instanceof Request.SelectTransactions && !publisher.isConfirming()) {
            inTurn(command, () -> select(request, transaction::select));
        } else if (request instanceof Request.Commit && transaction.isSelected()) {
            inTurn(command, () -> transaction.commit(consumers::committed));
        } else if (request instanceof Request.Rollback && transaction.isSelected()) {
            inTurn(command, () -> transaction.rollBack(consumers::rolledBack));
        } else if (request instanceof Request.Recover) {
            inTurn(
                    command,
                    () -> parts().stream()
                            .filter(ChannelPart::isUsed)
                            .forEach(part -> channel.call(part, request, answer -> {})));
        } else if (request instanceof Request.Ping) {
            inTurn(command, () -> {});
        } else {
            return false;
        }
        return true;
    }

    /** The consumer may move while its former shard is being asked. */
    private void cancel(Command command, String tag) {
        int shard = consumers.shardOf(tag);
        ask(command, shard, answer -> {
            if (consumers.shardOf(tag) >= 0 && consumers.shardOf(tag) != shard) {
                cancel(command, tag);
            } else {
                consumers.ended(tag);
                awaitAutoDeletion();
                channel.then(() -> connection.answer(command, answer));
            }
        });
    }

    private void inTurn(Command command, Runnable step) {
        channel.barrier(command.request() instanceof Request.Commit ? transaction.firstToCommit() : -1);
        channel.then(step);
        channel.then(() -> connection.answer(command, Event.DONE));
    }

    private void select(Request mode, Runnable here) {
        here.run();
        parts.values().forEach(part -> part.setUp(mode));
    }

    private void ask(Command command, int shard, Consumer<Event> onAnswer) {
        channel.barrier(shard);
        channel.next(() -> {
            ChannelPart part = part(shard);
            if (!lastDeclaredQueue.isEmpty()
                    && command.request() instanceof Request.OnQueue named
                    && named.queueName().isEmpty()) {
                part.setUp(new ShardRequest.UseQueue(lastDeclaredQueue));
            }
            channel.call(part, command.request(), onAnswer);
        });
    }

    /** The answer is passed on at once, since deliveries may follow it. */
    private void askQueue(Command command, String name, BiConsumer<Integer, Event> onAnswer) {
        boolean isDeclaration = command.request() instanceof Request.DeclareQueue;
        long version = connection.table().version();
        int shard = connection
                .table()
                .shardOfQueue(
                        connection.host(),
                        name.isEmpty() && !isDeclaration ? lastDeclaredQueue : name,
                        isDeclaration ? Shards.METADATA : connection.home());
        ask(command, shard, answer -> {
            if (answer instanceof ShardEvent.Redirected) {
                channel.awaitMetadataAfter(version);
                channel.next(() -> askQueue(command, name, onAnswer));
            } else {
                onAnswer.accept(shard, answer);
            }
        });
    }

    private void declare(Command command, String name) {
        boolean isNew = connection.table().shardOfQueue(connection.host(), name, -1) < 0;
        askQueue(command, name, (shard, answer) -> {
            if (isNew || shard == Shards.METADATA) {
                channel.call(connection.session(Shards.METADATA), new ShardRequest.AwaitRouters());
            }
            channel.then(() -> connection.answer(command, remember(answer)));
        });
    }

    /** The queue's shard tells that of the metadata, which tells the routers. */
    private void afterDeletion(Command command, int shard, Event answer) {
        channel.call(connection.session(shard), new ShardRequest.AwaitForwarded());
        answerAfterRouters(command, answer);
    }

    private void changeMetadata(Command command) {
        ask(command, Shards.METADATA, answer -> answerAfterRouters(command, answer));
    }

    private void answerAfterRouters(Command command, Event answer) {
        channel.then(() -> channel.call(connection.session(Shards.METADATA), new ShardRequest.AwaitRouters()));
        channel.then(() -> connection.answer(command, answer));
    }

    private Event remember(Event answer) {
        if (answer instanceof Event.QueueStatus status && !status.name().startsWith(DirectReplies.QUEUE)) {
            lastDeclaredQueue = status.name();
        }
        return answer;
    }

    private ChannelPart part(int shard) {
        ChannelPart part = parts.get(shard);
        if (part == null) {
            part = new ChannelPart(connection.session(shard), channel.number());
            parts.put(shard, part);
            part.setUp(new Request.OpenChannel());
            if (publisher.isConfirming()) {
                part.setUp(new Request.SelectConfirms());
            } else if (transaction.isSelected()) {
                part.setUp(new Request.SelectTransactions());
            }
            consumers.limits().forEach(part::setUp);
        }
        return part;
    }
}
