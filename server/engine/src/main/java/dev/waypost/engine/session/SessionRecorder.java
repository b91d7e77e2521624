package dev.waypost.engine.session;

import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.queue.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Hears of each change to one connection that a new leader would have to know. A connection that ends with its engine
 * has {@link #NONE}, so a broker that runs alone records nothing.
 */
public interface SessionRecorder {
    SessionRecorder NONE = new SessionRecorder() {};

    /** An id for a channel or a consumer, by which facts can name it. */
    default long newId() {
        return 0;
    }

    /** The connection's login has changed, or the bodies that it is being sent. */
    default void connectionChanged() {}

    /** Also called when the channel opens or closes. Not called again until {@link Channel#markRecorded}. */
    default void changed(Channel channel) {}

    default void changed(Subscription consumer) {}

    default void reserved(Queue exclusive) {}

    /** Called just before the delivery is sent. {@code stored} is the message as its queue has it. */
    default void delivering(Channel channel, Delivery delivery, Message stored, boolean autoAck) {}

    /** The channel's open transaction has taken a publish or an ack. A split message lists its parts. */
    default void addedToTransaction(Channel channel, Request step) {}

    default void transactionEnded(Channel channel) {}

    /** The connection's next command must not be handled again. */
    default void applied(Request request) {}

    /** The last command's answer has to wait for a job; or, with null, waits no longer. */
    default void owes(@Nullable Output answer) {}

    /** Returns true if the recorder sends the output itself. */
    default boolean takes(Output output) {
        return false;
    }
}
