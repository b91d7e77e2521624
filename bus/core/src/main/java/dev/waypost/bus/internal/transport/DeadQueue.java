package dev.waypost.bus.internal.transport;

import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A group's dead queue on one broker. An outage is an {@link IOException} that gives the broker's reason. */
public interface DeadQueue {
    /** The number of dead letters; empty if there is no such queue. */
    OptionalLong size() throws IOException;

    /** Letters that one reader has read are hidden from others until it closes, so only one may read at a time. */
    Reader read() throws IOException;

    /** Sends a message to one of the group's queues alone. */
    void resend(Envelope envelope, String queue) throws IOException;

    /** Reads the letters from the oldest. Closing requeues those that were neither retried nor discarded. */
    interface Reader extends AutoCloseable {
        @Nullable
        Letter next() throws IOException;

        /** After the last letter: whether the broker has hidden none from this reader. */
        boolean hasShownAll() throws IOException;

        @Override
        void close() throws IOException;
    }

    interface Letter {
        Envelope envelope();

        String error();

        /** The queue that the message was dead-lettered from, if its headers say. */
        Optional<String> origin();

        /** Redrives the message to that queue with new attempts. If it holds its key, it is the key's next message. */
        void retry(String queue) throws IOException;

        void discard() throws IOException;
    }
}
