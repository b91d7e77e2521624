package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.shard.ChannelDescription;
import dev.waypost.engine.session.DirectReplies;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes each of a channel's publishes to the shards of its queues. */
final class ChannelPublisher {
    private final MultiplexedChannel channel;
    private final MultiplexedConnection connection;
    private final IntFunction<ChannelPart> parts;
    private final ChannelTransaction transaction;
    private final AnswersInOrder answers;
    private final Supplier<@Nullable String> replyAddress;

    /** Null unless the channel is in confirm mode. */
    private @Nullable PublishConfirms confirms;

    /** No queue has moved since the table had this count, as far as the channel's messages so far are concerned. */
    private int seenMoveCount;

    private int moveCountOfUpload;
    /** Where the parts of the next message have gone. */
    private @Nullable Destination uploading;

    ChannelPublisher(
            MultiplexedChannel channel,
            IntFunction<ChannelPart> parts,
            ChannelTransaction transaction,
            AnswersInOrder answers,
            Supplier<@Nullable String> replyAddress) {
        this.channel = channel;
        this.connection = channel.connection();
        this.parts = parts;
        this.transaction = transaction;
        this.answers = answers;
        this.replyAddress = replyAddress;
        this.seenMoveCount = connection.table().moveCount();
    }

    boolean isConfirming() {
        return confirms != null;
    }

    void selectConfirms() {
        if (confirms == null) {
            confirms = new PublishConfirms(channel::emit);
        }
    }

    void resume(ChannelDescription state, int shard) {
        if (state.isConfirming()) {
            confirms = new PublishConfirms(channel::emit);
            confirms.resume(shard, state.confirmedCount());
        }
        uploading = state.isUploading() ? Destination.of(Destination.Kind.IN_TURN, shard) : null;
    }

    void upload(Command command, Request.BodyPart part) {
        if (uploading == null) {
            moveCountOfUpload = connection.table().moveCount();
            uploading = destinationOf(part.head());
        }
        uploading.shards().forEach(target -> parts.apply(target.shard()).write(command.correlation(), part));
        connection.answer(command, Event.DONE);
    }

    void publish(Command command, Request.Publish publish) {
        int moveCount =
                uploading != null ? moveCountOfUpload : connection.table().moveCount();
        Destination destination = uploading != null ? uploading : destinationOf(publish.message());
        uploading = null;
        if (seenMoveCount == connection.table().moveCount()) {
            publish(command, publish, destination);
            return;
        }
        // An earlier message may have gone to the shard that a queue has left, and must not be overtaken.
        seenMoveCount = moveCount;
        connection.sessions().stream()
                .filter(ShardSession::isUsed)
                .toList()
                .forEach(session -> channel.call(session, new ShardRequest.AwaitForwarded()));
        channel.then(() -> publish(command, publish, destination));
    }

    private void publish(Command command, Request.Publish publish, Destination destination) {
        if (destination.kind() != Destination.Kind.IN_TURN && (confirms != null || !command.wantsAnswer())) {
            send(command, publish, destination);
            return;
        }
        channel.barrier(destination.firstShard());
        channel.then(() -> {
            send(command, publish, destination);
            Runnable release = confirms == null ? () -> connection.answer(command, Event.DONE) : confirms.holdLatest();
            destination
                    .shards()
                    .forEach(target ->
                            channel.call(parts.apply(target.shard()).session, new ShardRequest.AwaitForwarded()));
            channel.then(release);
        });
    }

    void receive(int shard, Event event) {
        if (confirms != null) {
            confirms.receive(shard, event);
        } else {
            channel.emit(event);
        }
    }

    private void send(Command command, Request.Publish publish, Destination destination) {
        Message message = withReplyAddress(publish.message());
        List<Destination.OnShard> receivers = destination.shards();
        if (destination.kind() == Destination.Kind.QUEUES && receivers.size() > 1) {
            message = message.with(
                    message.properties(),
                    message.annotations().copiedFrom(connection.ids().nextSharedAddress()));
        }
        for (int i = 0; i < receivers.size(); i++) {
            Destination.OnShard target = receivers.get(i);
            List<Long> queueIds = target.queueIds();
            // One shard of several cannot tell that a message has reached no queue.
            boolean mandatory = publish.mandatory() && receivers.size() == 1;
            parts.apply(target.shard())
                    .write(
                            command.correlation(),
                            new Request.Publish(
                                    message,
                                    mandatory,
                                    queueIds == null
                                            ? null
                                            : new Request.Publish.Targets(queueIds, i == 0, receivers.size() == 1)));
        }
        if (confirms != null) {
            confirms.published(receivers, command.wantsAnswer() ? answers.reserve(command) : null);
        }
    }

    private Destination destinationOf(@Nullable Message message) {
        Destination destination = message == null
                ? Destination.of(Destination.Kind.IN_TURN, connection.home())
                : connection.table().destinationOf(connection.host(), message, connection.home());
        if (!transaction.isSelected()) {
            return destination;
        }
        if (destination.isFixed()) {
            destination.shards().forEach(target -> transaction.join(target.shard()));
            return new Destination(Destination.Kind.WHOLE, destination.shards(), true);
        }
        return Destination.of(Destination.Kind.WHOLE, transaction.shardFor(destination));
    }

    /** Only the shard of the reply consumer knows its address. */
    private Message withReplyAddress(Message message) {
        String address = replyAddress.get();
        return address != null
                        && DirectReplies.QUEUE.equals(message.properties().text(MessageProperty.REPLY_TO))
                ? message.with(message.properties().with(MessageProperty.REPLY_TO, address))
                : message;
    }
}
