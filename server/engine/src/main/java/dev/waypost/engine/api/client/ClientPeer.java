package dev.waypost.engine.api.client;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.message.Message;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The client's side of one connection, as the engine sees it: an AMQP socket or an in-process client. */
public interface ClientPeer {
    /** Sends outputs whose facts are durable. Called from the log's thread, in order. */
    void send(List<Output> outputs);

    /**
     * Whether another message may be sent. After returning false, the peer submits {@link Request.Drained}
     * once it has room again.
     */
    boolean hasRoom();

    /** Counts a message against the peer's send window, from now until it has been written to the socket. */
    void reserve(Message message);

    /** Whether the shared work memory has room to send this message. After false, the caller has to poll. */
    default boolean hasMemoryFor(int storedBytes, int splitBodyBytes) {
        return true;
    }

    /** Whether to send {@link Event.Duplicate}, which AMQP cannot express. */
    default boolean wantsDuplicateNotice() {
        return false;
    }

    /** Whether it wants a whole window of messages at once. Otherwise its credit in a cluster starts small. */
    default boolean takesBursts() {
        return false;
    }

    /** The node of a cluster whose connection layer holds it, if one does. */
    default @Nullable String node() {
        return null;
    }

    /**
     * The single thread that handles this peer's requests and outputs, if it has one. A router then works there too.
     */
    default @Nullable Executor thread() {
        return null;
    }

    /** The account that the engine charges for this peer's channels and deliveries. Called once. */
    default MemoryAccount account() {
        return MemoryAccount.unlimited();
    }
}
