package dev.waypost.engine.api.link;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.message.Message;
import java.util.List;

/** What the leader tells a node's connection layer. */
public sealed interface ToNode {
    /** The node has had every output so far, and may send its requests and credit. */
    record Attached(long lease) implements ToNode {}

    /** The lease has ended, and with it every connection of the node. */
    record Expired() implements ToNode {}

    /**
     * What one committed round has to tell one connection.
     *
     * @param appliedCount how many of the connection's commands have been applied, so that no leader needs them again
     */
    record Outputs(long connection, long appliedCount, List<Output> outputs) implements ToNode {
        private static final int OVERHEAD_BYTES = 256;

        /** The credit that sending a message takes. */
        public static int creditFor(Message message) {
            return message.totalBytes() + OVERHEAD_BYTES;
        }

        /** About the memory that an output takes on its way. */
        public static int bytesOf(Output output) {
            return OVERHEAD_BYTES
                    + (output.event() instanceof Event.WithMessage carrier
                            ? carrier.message().stored().length
                            : 0);
        }
    }

    /** A part that is damaged is left out. */
    record Parts(long id, List<byte[]> contents) implements ToNode {}

    record Renewed(long sentAtMillis) implements ToNode {}
}
