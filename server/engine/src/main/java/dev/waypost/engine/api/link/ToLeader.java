package dev.waypost.engine.api.link;

import dev.waypost.engine.api.client.Command;
import dev.waypost.store.segment.Extent;
import java.util.List;

/** What a node's connection layer tells the leader. A link keeps the order, and loses messages only by breaking. */
public sealed interface ToLeader {
    /**
     * The first message on a link. The leader sends the outputs that the node has missed, and then {@link
     * ToNode.Attached}.
     *
     * @param lease {@link #NEW_LEASE} if the node has none
     * @param receivedCount how many {@link ToNode.Outputs} of this lease the node has had, from any leader
     */
    record Attach(long lease, long receivedCount) implements ToLeader {
        public static final long NEW_LEASE = 0;
    }

    /**
     * Some of a connection's commands. The leader skips those that it has had before.
     *
     * @param connection a node numbers its connections in the order of their first requests
     * @param earlierCount how many commands of this connection came before these
     */
    record Requests(long connection, long earlierCount, List<Command> commands, int sizeBytes) implements ToLeader {}

    /** The connection can take so many more bytes of messages. Each link begins with no credit. */
    record Credit(long connection, long bytes) implements ToLeader {}

    /** The leader can forget this many {@link ToNode.Outputs}, counted from the start of the lease. */
    record Received(long count) implements ToLeader {}

    /** Asks for parts of a split message that a connection is being sent. */
    record ReadParts(long id, List<Extent> parts) implements ToLeader {}

    /** Keeps the lease. It does not reach the engine, so it is answered even while the engine waits for a disk. */
    record Renew(long sentAtMillis) implements ToLeader {}

    /** Ends the lease, since the node is stopping. */
    record Leave() implements ToLeader {}
}
