package dev.waypost.bus.internal.transport;

import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A group's dead queue on one broker. An outage is an {@link IOException} that gives the broker's reason. */
public interface DeadQueue {
    /** How many letters it has; empty if there is no such queue. */
    OptionalLong size() throws IOException;

    /** Letters that one reader has been shown are hidden from others, so readers must take turns. */
    Reader read() throws IOException;

    /** Sends a message to one of the group's queues alone. */
    void resend(Envelope envelope, String queue) throws IOException;

    /** Goes through the letters from the oldest. Closing puts back those that were neither retried nor discarded. */
    interface Reader extends AutoCloseable {
        @Nullable
        Letter next() throws IOException;

        /** After the last letter: whether the broker has kept none back. */
        boolean hasShownAll() throws IOException;

        @Override
        void close() throws IOException;
    }

    interface Letter {
        Envelope envelope();

        String error();

        /** The queue that it died in, if it tells. */
        Optional<String> origin();

        /** Moves it to that queue with new attempts. If it holds its key there, it is the key's next message. */
        void retry(String queue) throws IOException;

        void discard() throws IOException;
    }
}
