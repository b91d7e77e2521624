package dev.waypost.cluster.raft;

import static java.util.Objects.requireNonNull;

import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.cluster.peer.PeerReply;
import dev.waypost.store.codec.Encoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The link on which this node's requests go to one peer, in order. It is kept open whether or not it is in use, so that
 * an election waits for no handshake. A request has no timeout: it is answered, or fails when the link closes.
 */
final class RaftLink {
    private static final int RETRY_TICKS = 3;

    private final String peer;
    private final PeerConnector connector;
    private final Map<Long, Reply> pending = new HashMap<>();

    private @Nullable PeerLink link;
    private String failure = "it has not answered yet";
    private boolean isConnecting;
    private boolean isClosed;
    private int silentTicks;
    private long nextId;

    interface Reply {
        /** On the link's thread. */
        void onAnswer(RaftFrame frame);

        /** On any thread, the caller's too. */
        default void onFailure(String reason) {}
    }

    RaftLink(String peer, PeerConnector connector) {
        this.peer = peer;
        this.connector = connector;
    }

    synchronized boolean isOpen() {
        return link != null;
    }

    void call(LongFunction<RaftFrame> requestWithId, Reply reply) {
        String reason;
        synchronized (this) {
            PeerLink open = link;
            if (open != null) {
                long id = nextId++;
                pending.put(id, reply);
                // Also from the link's own thread, where a write would overtake those that other threads have queued.
                open.loop().execute(() -> requestWithId.apply(id).sendOver(open));
                return;
            }
            reason = failure;
        }
        reply.onFailure(reason);
    }

    synchronized void tick() {
        silentTicks = link != null && pending.isEmpty() ? 0 : silentTicks + 1;
        if (link == null && silentTicks >= RETRY_TICKS) {
            connect();
        } else if (link != null && silentTicks >= RaftTiming.LINK_SILENCE_TICKS) {
            link.close();
        }
    }

    synchronized void connect() {
        if (link == null && !isConnecting && !isClosed) {
            isConnecting = true;
            var unused =
                    connector.callAsync(peer, LinkPurpose.RAFT, new Encoder()).whenComplete(this::onConnected);
        }
    }

    synchronized void close() {
        isClosed = true;
        if (link != null) {
            link.whenSent(link::close);
        }
    }

    private synchronized void onConnected(@Nullable PeerReply reply, @Nullable Throwable refusal) {
        isConnecting = false;
        silentTicks = 0;
        if (reply == null) {
            Throwable cause = refusal instanceof CompletionException ? refusal.getCause() : refusal;
            failure = String.valueOf(requireNonNull(cause).getMessage());
        } else if (isClosed) {
            reply.link().close();
        } else {
            link = reply.link();
            // Not before the socket has closed, since the library then reuses the buffers of the failed requests.
            reply.link().whenClosed(this::onClosed);
            reply.link().receiveWith(new RaftFrame.Reader() {
                @Override
                void onFrame(RaftFrame frame) {
                    Reply reply = takePending(frame.id());
                    if (reply != null) {
                        reply.onAnswer(frame);
                    }
                }
            });
        }
    }

    private synchronized @Nullable Reply takePending(long id) {
        silentTicks = 0;
        return pending.remove(id);
    }

    private void onClosed() {
        String reason = "the connection was closed";
        List<Reply> failed;
        synchronized (this) {
            link = null;
            failure = reason;
            silentTicks = RETRY_TICKS;
            failed = List.copyOf(pending.values());
            pending.clear();
        }
        failed.forEach(reply -> reply.onFailure(reason));
    }
}
