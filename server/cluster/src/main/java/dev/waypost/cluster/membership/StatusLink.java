package dev.waypost.cluster.membership;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.ConnectException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Keeps a link to one peer, over which the peer sends its status. Owned by the loop's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // A failure is the result, and leads to the next call.
final class StatusLink implements PeerLink.Receiver {
    private static final long MAX_RETRY_MILLIS = 500;

    private final String node;
    private final PeerConnector connector;
    private final EventLoop loop;
    private final PeerListener listener;
    private @Nullable PeerLink link;
    private boolean isCalling;
    private boolean isClosed;
    private @Nullable Future<?> retry;
    private long retryMillis;
    private int silentTicks;

    /** Of the process that answered last, until it is known to be gone. */
    private @Nullable Long incarnation;

    /** A firewall can refuse a new connection too, but only the peer's host ends an old one at the same time. */
    private boolean wasResetByPeer;

    private volatile @Nullable NodeStatus status;
    private volatile @Nullable String failure;

    StatusLink(String node, PeerConnector connector, EventLoop loop, PeerListener listener) {
        this.node = node;
        this.connector = connector;
        this.loop = loop;
        this.listener = listener;
    }

    /** Null unless the link is up. Callable from any thread. */
    @Nullable
    NodeStatus status() {
        return status;
    }

    /** Why the link was last down; null until it has been. Callable from any thread. */
    @Nullable
    String failure() {
        return failure;
    }

    /** Does nothing if the link is up, or being set up. */
    void connect() {
        if (link != null || isCalling || isClosed) {
            return;
        }
        if (retry != null) {
            retry.cancel(false);
        }
        isCalling = true;
        connector.callOn(loop, node, LinkPurpose.STATUS, new Encoder()).whenComplete((reply, failed) -> {
            isCalling = false;
            if (failed != null) {
                onCallFailed(
                        failed instanceof CompletionException ? requireNonNullElse(failed.getCause(), failed) : failed);
            } else if (isClosed) {
                reply.link().close();
            } else {
                link = reply.link();
                retryMillis = 0;
                wasResetByPeer = true;
                reply.link().receiveWith(this);
                onStatus(NodeStatus.read(reply.content()));
            }
        });
    }

    /** Silence is counted in ticks, so that a pause of this node's own does not count against the peer. */
    void tick(int maxSilentTicks) {
        if (link != null && ++silentTicks > maxSilentTicks) {
            wasResetByPeer = false;
            link.close();
        }
    }

    void close() {
        isClosed = true;
        if (link != null) {
            link.close();
        }
    }

    @Override
    public void onFrame(byte[] frame) {
        onStatus(NodeStatus.read(new Decoder(frame)));
    }

    @Override
    public void onClosed(IOException cause) {
        link = null;
        failure = wasResetByPeer ? cause.getMessage() : "no answer in time";
        status = null;
        listener.onReset(node);
        connect();
    }

    private void onStatus(NodeStatus received) {
        silentTicks = 0;
        if (incarnation != null && incarnation != received.incarnation()) {
            reportGone();
        }
        incarnation = received.incarnation();
        status = received;
        listener.onStatus(node, received);
    }

    private void onCallFailed(Throwable cause) {
        failure = requireNonNullElse(cause.getMessage(), cause.toString());
        if (wasResetByPeer && cause.getCause() instanceof ConnectException) {
            reportGone();
        }
        // The first retries are quick, since a dying process can close its links just before its port.
        retryMillis = Math.min(MAX_RETRY_MILLIS, 2 * retryMillis + 1);
        wasResetByPeer &= retryMillis < MAX_RETRY_MILLIS;
        if (!loop.isShuttingDown()) {
            retry = loop.schedule(this::connect, retryMillis, MILLISECONDS);
        }
    }

    private void reportGone() {
        Long ended = incarnation;
        incarnation = null;
        if (ended != null) {
            listener.onGone(node, ended);
        }
    }
}
