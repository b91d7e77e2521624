package dev.waypost.engine.lease;

import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.ToNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * This leader's dealings with one lease: the node's connections, and the stream of outputs to the node. Every output is
 * recorded before it is sent. So when a node attaches, after a broken link or a change of leader, the stream goes on
 * exactly where the node says that it stopped.
 */
final class NodeSession {
    /** Consumers get no more while so much is on its way to their node. */
    private static final int WINDOW_BYTES = 8 << 20;
    /** Direct replies ignore the window. Beyond this, outputs are only recorded, and read back when there is room. */
    private static final int MAX_ON_LINK_BYTES = 2 * WINDOW_BYTES;

    private final LeaseContext context;
    private final long leaseId;
    private final Map<Long, LeasedConnection> byNumber = new LinkedHashMap<>();
    private final Set<LeasedConnection> awaitingRoom = new LinkedHashSet<>();
    /** Null once it has ended. */
    private @Nullable Lease lease;

    private @Nullable NodeLink link;
    private @Nullable OutputResender resender;
    private List<ToNode> outgoing = new ArrayList<>();
    private long sentCount;
    private long unqueuedBytes;
    private boolean isAttached;
    private boolean isUrgent;

    NodeSession(LeaseContext context, long leaseId, @Nullable Lease lease) {
        this.context = context;
        this.leaseId = leaseId;
        this.lease = lease;
    }

    long leaseId() {
        return leaseId;
    }

    /** Call only until the lease ends. */
    Lease lease() {
        return Objects.requireNonNull(lease);
    }

    boolean hasEnded() {
        return lease == null;
    }

    boolean isOn(NodeLink other) {
        return other == link;
    }

    boolean hasConnections() {
        return !byNumber.isEmpty();
    }

    List<LeasedConnection> connections() {
        return List.copyOf(byNumber.values());
    }

    @Nullable
    LeasedConnection find(long number) {
        return byNumber.get(number);
    }

    /** Null if a connection of that number has come and gone, so that its requests are repeats. */
    @Nullable
    LeasedConnection findOrOpen(long number) {
        if (number > lease().saved().lastConnection()) {
            context.leases().connectionOpened(lease(), number);
            add(context.writer().newId(), number, 0).connectionChanged();
        }
        return find(number);
    }

    LeasedConnection add(long id, long number, long appliedCount) {
        LeasedConnection connection = new LeasedConnection(context, this, id, number, appliedCount);
        byNumber.put(number, connection);
        return connection;
    }

    void remove(LeasedConnection connection) {
        byNumber.remove(connection.number());
        awaitingRoom.remove(connection);
    }

    void attach(NodeLink newLink, long receivedCount) {
        stopResending();
        link = newLink;
        isAttached = false;
        outgoing.clear();
        context.leases().received(lease(), receivedCount);
        sentCount = receivedCount;
    }

    /** Returns the connections that found the window full, and may now go on. */
    List<LeasedConnection> received(long count) {
        context.leases().received(lease(), count);
        List<LeasedConnection> woken = List.copyOf(awaitingRoom);
        awaitingRoom.clear();
        return woken;
    }

    /** After false, {@link #received} returns the connection. A new link brings new credit instead. */
    boolean hasRoomFor(LeasedConnection connection) {
        if (lease == null || !isAttached) {
            return false;
        }
        boolean hasRoom = lease.unreceivedBytes() + unqueuedBytes < WINDOW_BYTES;
        if (!hasRoom) {
            awaitingRoom.add(connection);
        }
        return hasRoom;
    }

    /** Counts an output that will be queued at the round's end. */
    void willQueue(int bytes) {
        unqueuedBytes += bytes;
        hurry();
    }

    /** The round's batch must not linger, as it may if the node only has to hear that acks were applied. */
    void hurry() {
        isUrgent = true;
    }

    void queue(ToNode.Outputs outputs, List<MessageReference> messages) {
        if (lease != null) {
            boolean isNext = link != null && sentCount == lease.queuedCount();
            context.leases().queue(lease, outputs, messages);
            if (isNext && lease.unreceivedBytes() <= MAX_ON_LINK_BYTES) {
                outgoing.add(outputs);
                sentCount++;
            }
        }
    }

    /** Has the round's messages sent once the round is committed. */
    void endRound() {
        NodeLink to = link;
        if (to != null) {
            catchUp();
        }
        if (to != null && !outgoing.isEmpty()) {
            List<ToNode> messages = outgoing;
            outgoing = new ArrayList<>();
            context.pendingOutputs().add(() -> to.send(messages), isUrgent);
        }
        unqueuedBytes = 0;
        isUrgent = false;
    }

    void end() {
        stopResending();
        context.leases().end(lease());
        lease = null;
        NodeLink to = link;
        link = null;
        if (to != null) {
            context.pendingOutputs().add(() -> to.send(List.of(new ToNode.Expired())));
        }
    }

    private void catchUp() {
        Lease current = lease();
        if (resender == null
                && sentCount < current.queuedCount()
                && sentCount == current.saved().receivedCount()) {
            resender = new OutputResender(context.engine().messageStore, current.unreceived());
        }
        List<ToNode.Outputs> resent = resender == null ? null : resender.poll();
        if (resent != null) {
            stopResending();
            outgoing.addAll(resent);
            sentCount += resent.size();
            hurry();
        }
        if (!isAttached && sentCount == current.queuedCount()) {
            // The node counts credit from this message on.
            byNumber.values().forEach(LeasedConnection::clearCredit);
            outgoing.add(new ToNode.Attached(leaseId));
            isAttached = true;
            hurry();
        }
    }

    private void stopResending() {
        if (resender != null) {
            resender.close();
            resender = null;
        }
    }
}
