package dev.waypost.bus.test;

import dev.waypost.bus.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets a test see messages that it has published in a transaction which will never commit. */
@FunctionalInterface
public interface OpenTransactions {
    /**
     * A list that lives as long as this thread's transaction, and follows its savepoints; null outside a transaction.
     */
    @Nullable
    List<Message> messagesOfThisThread();
}
