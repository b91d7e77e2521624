package dev.waypost.cluster.connection;

import dev.waypost.engine.api.client.SplitBodyReader;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands between a node's clients and whichever engine leads, so that a change of leader is only a pause to them.
 *
 * <p>It keeps each request until a leader says that it is committed, and counts the outputs that it has had. On each
 * new link it gives that count, gets the outputs that it has missed, and sends the remaining requests again. So nothing
 * is lost, repeated or reordered in either direction.
 *
 * <p>Its connections last as long as its lease, which it renews with the leader. If it cannot, it closes its clients
 * before the leader gives their deliveries to others.
 *
 * <p>It has no thread, socket or clock of its own. Any thread may call it, and none of its callbacks may block.
 */
public final class ConnectionLayer implements SplitBodyReader {
    /** Long enough for an election that has to be repeated. */
    public static final long LEASE_MILLIS = 4000;

    public static final long TICK_MILLIS = 100;
    private static final long RENEW_MILLIS = 250;
    /** A link that has been silent for so long is opened anew. */
    private static final long SILENCE_MILLIS = 2000;
    /** The leader's window is several times this. */
    private static final int ACKNOWLEDGE_BYTES = 1 << 20;

    private static final String NO_LEADER = "this node has had no answer from a leader of its cluster for 4 s";
    private static final String LEASE_ENDED = "the cluster has given up on this node's connections";
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionLayer.class);

    private final LeaderLink.Dialer dialer;
    private final LongSupplier steadyMillis;
    private final LayerConnections connections = new LayerConnections();
    private final PartReads reads = new PartReads();
    private final CompletableFuture<Void> firstAttached = new CompletableFuture<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private final CompletableFuture<Void> left = new CompletableFuture<>();
    private @Nullable String leader;
    private @Nullable Attachment current;
    private long lease = ToLeader.Attach.NEW_LEASE;
    private long leaseEndsAtMillis;
    private long receivedCount;
    private boolean isStopping;

    public ConnectionLayer(LeaderLink.Dialer dialer, LongSupplier steadyMillis) {
        this.dialer = dialer;
        this.steadyMillis = steadyMillis;
    }

    /** Takes what an engine would. A submission counts as handled once it is committed. */
    public synchronized void submit(List<Submission> submissions) {
        if (!isStopping) {
            long nowMillis = steadyMillis.getAsLong();
            submissions.forEach(submission -> connections.add(submission, nowMillis));
            flush();
        }
    }

    @Override
    public synchronized void read(List<Extent> parts, Consumer<List<byte[]>> then) {
        reads.add(parts, then);
        flush();
    }

    /** Says who leads, or with null, that nobody is known to. An open link is then kept, as it may still work. */
    public synchronized void follow(@Nullable String newLeader) {
        leader = newLeader;
        if (newLeader != null && (current == null || !current.to.equals(newLeader))) {
            reopen();
        }
    }

    /** Call every {@link #TICK_MILLIS}. */
    public synchronized void tick() {
        long nowMillis = steadyMillis.getAsLong();
        loseLeaseIfOver(nowMillis);
        if (!hasLease()) {
            connections.abortOpenedBy(nowMillis - LEASE_MILLIS, NO_LEADER);
            reads.failAll();
        }
        if (current == null || nowMillis - current.heardAtMillis >= SILENCE_MILLIS) {
            reopen();
        } else if (nowMillis - current.renewedAtMillis >= RENEW_MILLIS) {
            current.renew(nowMillis);
        }
    }

    /** Completes once a client would be served for the first time. */
    public CompletableFuture<Void> firstAttached() {
        return firstAttached;
    }

    /** Takes no more requests. Completes once those that it has taken are committed, and their answers passed on. */
    public synchronized CompletableFuture<Void> drain() {
        isStopping = true;
        checkDrained();
        return drained;
    }

    /** Ends the lease, so that the deliveries of this node's clients are returned at once. Call it after a drain. */
    public synchronized CompletableFuture<Void> leave() {
        if (current != null && current.isAttached) {
            current.link.send(List.of(new ToLeader.Leave()));
        } else {
            left.complete(null);
        }
        return left;
    }

    private boolean hasLease() {
        return lease != ToLeader.Attach.NEW_LEASE;
    }

    private void reopen() {
        detach();
        if (leader != null && (hasLease() || !isStopping)) {
            Attachment opened = new Attachment(leader);
            current = opened;
            opened.link.send(List.of(new ToLeader.Attach(lease, receivedCount)));
        }
    }

    private void detach() {
        Attachment old = current;
        current = null;
        if (old != null) {
            old.link.close();
            connections.detach();
            reads.detach();
        }
    }

    private void loseLeaseIfOver(long nowMillis) {
        if (hasLease() && nowMillis >= leaseEndsAtMillis) {
            loseLease(NO_LEADER);
        }
    }

    private void loseLease(String reason) {
        detach();
        lease = ToLeader.Attach.NEW_LEASE;
        receivedCount = 0;
        if (isStopping) {
            drained.complete(null);
            left.complete(null);
            return;
        }
        LOG.warn("closing every client: {}", reason);
        connections.abortOpenedBy(Long.MAX_VALUE, reason);
        reads.failAll();
        reopen();
    }

    private void flush() {
        if (current != null) {
            current.flush(new ArrayList<>());
        }
    }

    private void checkDrained() {
        if (isStopping && (!hasLease() || connections.areAllApplied())) {
            drained.complete(null);
        }
    }

    /** One link, and how far it has got. What arrives on it after it has been replaced is ignored. */
    private final class Attachment implements LeaderLink.Receiver {
        final String to;
        final LeaderLink link;
        final long openedAtMillis = steadyMillis.getAsLong();
        long heardAtMillis = openedAtMillis;
        long renewedAtMillis = openedAtMillis;
        long acknowledgedCount = receivedCount;
        long unacknowledgedBytes;
        boolean isAttached;

        Attachment(String to) {
            this.to = to;
            this.link = dialer.open(to, this);
        }

        @Override
        public void onMessages(List<ToNode> messages) {
            synchronized (ConnectionLayer.this) {
                heardAtMillis = steadyMillis.getAsLong();
                // After a freeze, old deliveries may arrive before the next tick, and other clients have them by now.
                loseLeaseIfOver(heardAtMillis);
                for (int i = 0; i < messages.size() && current == this; i++) {
                    receive(messages.get(i));
                }
                ConnectionLayer.this.flush();
                checkDrained();
            }
        }

        /** A link that never worked is tried again at the next tick, so that a dead leader is not dialled in a loop. */
        @Override
        public void onBroken() {
            synchronized (ConnectionLayer.this) {
                if (current == this && isAttached) {
                    reopen();
                } else if (current == this) {
                    detach();
                }
            }
        }

        void renew(long nowMillis) {
            renewedAtMillis = nowMillis;
            flush(new ArrayList<>(List.of(new ToLeader.Renew(nowMillis))));
        }

        /** Outputs are acknowledged along with other messages, unless the leader may be waiting for that. */
        void flush(List<ToLeader> outgoing) {
            if (isAttached) {
                connections.send(outgoing);
                reads.sendSome(outgoing);
            }
            boolean isAwaited = !isAttached || unacknowledgedBytes >= ACKNOWLEDGE_BYTES;
            if (receivedCount > acknowledgedCount && (isAwaited || !outgoing.isEmpty())) {
                outgoing.add(new ToLeader.Received(receivedCount));
                acknowledgedCount = receivedCount;
                unacknowledgedBytes = 0;
            }
            if (!outgoing.isEmpty()) {
                link.send(outgoing);
            }
        }

        private void receive(ToNode message) {
            if (message instanceof ToNode.Outputs group) {
                receivedCount++;
                group.outputs().forEach(output -> unacknowledgedBytes += ToNode.Outputs.bytesOf(output));
                connections.receive(group);
            } else if (message instanceof ToNode.Renewed renewed) {
                extendLease(renewed.sentAtMillis());
            } else if (message instanceof ToNode.Parts parts) {
                reads.receive(parts);
            } else if (message instanceof ToNode.Attached attached) {
                lease = attached.lease();
                isAttached = true;
                extendLease(openedAtMillis);
                connections.attach();
                firstAttached.complete(null);
            } else {
                loseLease(LEASE_ENDED);
            }
        }

        /** The leader counts from when it heard of the node, which cannot be before the node sent. */
        private void extendLease(long sentAtMillis) {
            leaseEndsAtMillis = Math.max(leaseEndsAtMillis, sentAtMillis + LEASE_MILLIS);
        }
    }
}
