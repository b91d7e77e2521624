package dev.waypost.engine.api.client;

import java.util.List;

/**
 * The commands that one read of a socket yielded.
 *
 * @param sizeBytes about the memory that they take
 * @param whenHandled runs on another thread once the commands are no longer needed, and lets the peer read more
 */
public record Submission(ClientPeer peer, List<Command> commands, int sizeBytes, Runnable whenHandled) {
    /** For a peer that bounds its requests by other means. */
    public Submission(ClientPeer peer, List<Command> commands, Runnable whenHandled) {
        this(peer, commands, 0, whenHandled);
    }

    /** The size of the message that a request carries, if it does. */
    public static int bodyBytesOf(Request request) {
        if (request instanceof Request.BodyPart part) {
            return part.content().remaining();
        }
        return request instanceof Request.Publish publish ? publish.message().stored().length : 0;
    }
}
