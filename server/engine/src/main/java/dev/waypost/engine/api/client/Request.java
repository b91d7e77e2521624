package dev.waypost.engine.api.client;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a client can ask. An empty queue name means the queue last declared on the channel. */
public sealed interface Request {
    /** The first step of a login. The caller checks the password, which takes too long for the engine's thread. */
    record FindUser(String name) implements Request {}

    /**
     * Enters a virtual host as a user who has been authenticated.
     *
     * @param trusted the broker itself, or an administrator's import: it needs no user and no permission
     */
    record Connect(String user, String virtualHost, boolean wantsCancelNotice, ConnectionOrigin origin, boolean trusted)
            implements Request {}

    /**
     * The last request of every peer.
     *
     * @param lost the client did not close the connection, which counts as a failure of each unacked delivery
     */
    record Disconnect(boolean lost) implements Request {}

    /** The peer has room again. */
    record Drained() implements Request {}

    /** The oldest split message sent to the peer has been read from the journal in full. */
    record SplitBodySent() implements Request {}

    record OpenChannel() implements Request {}

    record CloseChannel() implements Request {}

    /** Passes the protocol layer's refusal through the engine, so that it stays in order with earlier requests. */
    record Refuse(Refusal refusal) implements Request {}

    /** Does nothing, and is answered in order. */
    record Ping() implements Request {}

    record DeclareExchange(ExchangeDeclaration exchange) implements Request {}

    record InspectExchange(String name) implements Request {}

    record DeleteExchange(String name, boolean ifUnused) implements Request {}

    record DeclareQueue(QueueDeclaration queue) implements Request {}

    record InspectQueue(String name) implements OnQueue {
        @Override
        public String queueName() {
            return name;
        }
    }

    /** It is refused if it would drop more than {@code maxMessages}, which AMQP cannot ask. */
    record DeleteQueue(String name, boolean ifUnused, boolean ifEmpty, long maxMessages) implements OnQueue {
        @Override
        public String queueName() {
            return name;
        }

        public DeleteQueue(String name, boolean ifUnused, boolean ifEmpty) {
            this(name, ifUnused, ifEmpty, Long.MAX_VALUE);
        }
    }

    /** With a limit as for {@link DeleteQueue}. */
    record PurgeQueue(String name, long maxMessages) implements OnQueue {
        @Override
        public String queueName() {
            return name;
        }

        public PurgeQueue(String name) {
            this(name, Long.MAX_VALUE);
        }
    }

    record Bind(Binding binding) implements OnQueue {
        @Override
        public String queueName() {
            return binding.destination().name();
        }
    }

    record Unbind(Binding binding) implements OnQueue {
        @Override
        public String queueName() {
            return binding.destination().name();
        }
    }

    /**
     * The next part of the body of the message that the channel will publish next.
     *
     * @param head that message without its body, by which a router finds the shards that need the part
     */
    record BodyPart(ByteBuffer content, @Nullable Message head) implements Request {
        public BodyPart(ByteBuffer content) {
            this(content, null);
        }
    }

    /** The shard routes the message itself, unless a router has, and has given it its targets. */
    record Publish(
            Message message, boolean mandatory, @Nullable Targets targets) implements Request {
        public Publish(Message message, boolean mandatory) {
            this(message, mandatory, null);
        }

        /**
         * The queues of one shard that a message goes to.
         *
         * @param isFirst of the shards that get the message, this one counts the publish
         * @param isOnly no other shard gets the message
         */
        public record Targets(List<Long> queueIds, boolean isFirst, boolean isOnly) {}
    }

    record SelectConfirms() implements Request {}

    /**
     * Limits the unacked deliveries.
     *
     * @param count 0 for no limit
     */
    record SetPrefetch(int count, boolean wholeChannel) implements Request {}

    /**
     * Starts a consumer.
     *
     * @param tag empty to have the broker generate one
     */
    record Consume(String queue, String tag, boolean autoAck, boolean exclusive, FieldTable arguments)
            implements OnQueue {
        @Override
        public String queueName() {
            return queue;
        }
    }

    record Cancel(String tag) implements Request {}

    record Get(String queue, boolean autoAck) implements OnQueue {
        @Override
        public String queueName() {
            return queue;
        }
    }

    /**
     * An ack, a nack or a reject.
     *
     * @param multiple also every earlier delivery; with tag 0, all of them
     */
    record Settle(long deliveryTag, boolean multiple, AckType ackType) implements Request {
        public static Settle read(Decoder in) {
            return new Settle(in.number(), in.flag(), AckType.valueOf(in.text()));
        }

        public void writeTo(Encoder out) {
            out.number(deliveryTag).flag(multiple).text(ackType.name());
        }
    }

    /** Requeues all of the channel's unacked deliveries. */
    record Recover() implements Request {}

    record SelectTransactions() implements Request {}

    record Commit() implements Request {}

    record Rollback() implements Request {}

    /** A request that names a queue which should exist. */
    sealed interface OnQueue extends Request {
        String queueName();
    }

    /** No client can ask these: see {@link ShardRequest}. */
    non-sealed interface Internal extends Request {}

    enum AckType {
        ACK,
        /** A {@code basic.nack} with requeue. */
        NACK_REQUEUE,
        /** A {@code basic.reject} with requeue. A retry policy can treat it differently from a nack. */
        REJECT_REQUEUE,
        /** A nack or a reject without requeue. */
        REJECT
    }
}
