package dev.waypost.engine.lease;

import dev.waypost.engine.api.argument.ConsumerOptions;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.link.OutputCodec;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The facts about a leased connection. Each one that is named {@code Saved} replaces the last of its id. Connections,
 * channels and consumers take their ids from one counter.
 */
public final class ClientFacts {
    private ClientFacts() {}

    /**
     * A connection, from its first request until its last has been applied.
     *
     * @param number what its node calls it
     * @param login null unless it is logged in
     * @param owedAnswer the answer to its last request, if that still waits for a job
     */
    public record ConnectionSaved(
            long id,
            long leaseId,
            long number,
            @Nullable SavedLogin login,
            List<Long> bodiesBeingSent,
            @Nullable Output owedAnswer)
            implements StateChange<ClientRegistry> {
        public static ConnectionSaved read(Decoder in) {
            return new ConnectionSaved(
                    in.number(),
                    in.number(),
                    in.number(),
                    in.optional(SavedLogin::read),
                    in.list(Decoder::number),
                    in.optional(answer -> OutputCodec.read(answer, () -> {
                        throw new IllegalStateException("an answer with a message never waits");
                    })));
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(id).number(leaseId).number(number).optional(login, SavedLogin::writeTo);
            out.list(bodiesBeingSent, (stage, list) -> list.number(stage)).optional(owedAnswer, OutputCodec::write);
        }

        @Override
        public void applyTo(ClientRegistry clients) {
            clients.connections.put(id, this);
        }
    }

    /** So many of a connection's commands must not be handled again. */
    public record RequestsApplied(long connectionId, long count) implements StateChange<ClientRegistry> {
        public static RequestsApplied read(Decoder in) {
            return new RequestsApplied(in.number(), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(connectionId).number(count);
        }

        @Override
        public void applyTo(ClientRegistry clients) {
            clients.applied.put(connectionId, this);
        }
    }

    /** Apart from its consumers, its transaction's steps and its deliveries, which have facts of their own. */
    public record ChannelSaved(
            long id,
            long connectionId,
            int number,
            long uploadStage,
            long lastTag,
            boolean isConfirming,
            long confirmedCount,
            boolean isTransactional,
            SavedPrefetch prefetch,
            String lastDeclaredQueue,
            @Nullable String receiptSecret,
            DirectReplies.@Nullable ReplyConsumer replyConsumer)
            implements StateChange<ClientRegistry> {
        public static ChannelSaved read(Decoder in) {
            return new ChannelSaved(
                    in.number(),
                    in.number(),
                    in.smallNumber(),
                    in.number(),
                    in.number(),
                    in.flag(),
                    in.number(),
                    in.flag(),
                    new SavedPrefetch(in.smallNumber(), in.smallNumber(), in.flag(), in.flag()),
                    in.text(),
                    in.optional(Decoder::text),
                    in.optional(reply -> new DirectReplies.ReplyConsumer(reply.text(), reply.text())));
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(id)
                    .number(connectionId)
                    .number(number)
                    .number(uploadStage)
                    .number(lastTag);
            out.flag(isConfirming).number(confirmedCount).flag(isTransactional);
            out.number(prefetch.perConsumer()).number(prefetch.perChannel());
            out.flag(prefetch.appliesToRunningConsumers()).flag(prefetch.awaitsConsume());
            out.text(lastDeclaredQueue).optionalText(receiptSecret);
            out.optional(
                    replyConsumer,
                    (consumer, reply) -> reply.text(consumer.tag()).text(consumer.address()));
        }

        @Override
        public void applyTo(ClientRegistry clients) {
            clients.channels.put(id, this);
        }
    }

    /**
     * A consumer. One that is cancelled is kept until it has no unacked deliveries, and its queue knows.
     *
     * @param isElected it is the active consumer of a single-active queue
     */
    public record ConsumerSaved(
            long id,
            long channelId,
            String tag,
            long queueId,
            ConsumerOptions options,
            int prefetch,
            boolean isCancelled,
            boolean isElected)
            implements StateChange<ClientRegistry> {
        public static ConsumerSaved read(Decoder in) {
            return new ConsumerSaved(
                    in.number(),
                    in.number(),
                    in.text(),
                    in.number(),
                    ConsumerOptions.read(in),
                    in.smallNumber(),
                    in.flag(),
                    in.flag());
        }

        @Override
        public void writeTo(Encoder out) {
            options.writeTo(out.number(id).number(channelId).text(tag).number(queueId));
            out.number(prefetch).flag(isCancelled).flag(isElected);
        }

        @Override
        public void applyTo(ClientRegistry clients) {
            clients.consumers.put(id, this);
        }
    }

    public record TransactionStepAdded(long channelId, TransactionStep step) implements StateChange<ClientRegistry> {
        public static TransactionStepAdded read(Decoder in) {
            return new TransactionStepAdded(in.number(), TransactionStep.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            step.writeTo(out.number(channelId));
        }

        @Override
        public void applyTo(ClientRegistry clients) {
            clients.steps
                    .computeIfAbsent(channelId, unused -> new ArrayList<>())
                    .add(step);
        }
    }

    public record TransactionStepsCleared(long channelId) implements StateChange<ClientRegistry> {
        public static TransactionStepsCleared read(Decoder in) {
            return new TransactionStepsCleared(in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(channelId);
        }

        @Override
        public void applyTo(ClientRegistry clients) {
            clients.steps.remove(channelId);
        }
    }

    /** A connection, a channel or a consumer has ended. What belonged to it is removed by facts of its own. */
    public record ClientStateRemoved(long id) implements StateChange<ClientRegistry> {
        public static ClientStateRemoved read(Decoder in) {
            return new ClientStateRemoved(in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(id);
        }

        @Override
        public void applyTo(ClientRegistry clients) {
            Stream.of(clients.connections, clients.applied, clients.channels, clients.steps, clients.consumers)
                    .forEach(byId -> byId.remove(id));
        }
    }

    /** See {@link PrefetchLimits}. */
    record SavedPrefetch(int perConsumer, int perChannel, boolean appliesToRunningConsumers, boolean awaitsConsume) {}
}
