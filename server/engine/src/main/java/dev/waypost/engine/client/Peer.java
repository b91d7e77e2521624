package dev.waypost.engine.client;

import dev.waypost.engine.budget.Account;
import dev.waypost.engine.message.Message;
import java.util.List;

/** The far end of one connection, as the engine sees it. */
public interface Peer {
    /** Takes outputs whose facts are durable. Called from the log's thread, in order. */
    void send(List<Output> outputs);

    /** Whether another message may be sent. After saying no, the peer submits {@link Request.Drained} when it may. */
    boolean hasRoom();

    /** Counts a message against the peer's room from now, when it is decided, until it has been written. */
    void reserve(Message message);

    /** Whether the memory that all clients share can spare what sending this message takes. After a no, ask again. */
    default boolean hasMemoryFor(int storedBytes, int splitBodyBytes) {
        return true;
    }

    /** AMQP has no word for {@link Event.Repeated}. */
    default boolean wantsRepeatNotice() {
        return false;
    }

    /** Where the engine counts what it holds for this peer. Asked once. */
    default Account account() {
        return Account.unlimited();
    }
}
