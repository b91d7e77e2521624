package dev.waypost.bus;

import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message as one subscription's handler receives it. */
public interface Delivery<T> {
    T payload();

    /** The message's id; a random one if it came with none. */
    String id();

    /** The topic that it was published to, without the environment's prefix. */
    String topic();

    String group();

    @Nullable
    String key();

    List<String> tags();

    Map<String, String> headers();

    default @Nullable String header(String name) {
        return headers().get(name);
    }

    /** For a reply, the id of the message that it answers. */
    @Nullable
    String correlationId();

    /** The {@linkplain EventType#version version} that the message was published in; 1 if it states none. */
    default int version() {
        return 1;
    }

    /** The {@code HOST:PORT} of the broker that delivered it, if one did. */
    default @Nullable String server() {
        return null;
    }

    /** 1 at first, and one more after each failure. */
    int attempt();

    /**
     * The connection of the handler's transaction. What is written on it commits with the inbox marker.
     *
     * @throws IllegalStateException if the bus has no database, or the handler is not running
     */
    Connection connection();

    /**
     * With {@link AckMode#MANUAL}: acks the message. Inside the handler, the ack waits for the transaction's commit.
     */
    void ack();

    /** With {@link AckMode#MANUAL}: fails the attempt, as if the handler had thrown this error. */
    void fail(Throwable error);
}
