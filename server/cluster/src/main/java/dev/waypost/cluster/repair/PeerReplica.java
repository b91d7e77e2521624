package dev.waypost.cluster.repair;

import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.ReplicaReader;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Reads from one other node, one request at a time and at a limited rate. Thread-safe. */
final class PeerReplica implements ReplicaReader {
    private static final long BYTES_PER_SECOND = 32 << 20;
    /** Well before the other node would close the link. */
    private static final long MAX_IDLE_NANOS = RepairService.IDLE_TIMEOUT.toNanos() / 2;

    private final String name;
    private final PeerConnector connector;
    private final AtomicLong failures = new AtomicLong();
    private @Nullable PeerLink link;
    private long usedAtNanos;
    private long skippedUntilNanos = System.nanoTime();

    PeerReplica(String name, PeerConnector connector) {
        this.name = name;
        this.connector = connector;
    }

    @Override
    public Map<Long, byte[]> blobs(List<Extent> extents) throws IOException {
        return ask(new RepairRequest.Blobs(extents));
    }

    @Override
    public Map<Long, byte[]> batches(long from, long to) throws IOException {
        return ask(new RepairRequest.Batches(from, to));
    }

    @Override
    public Map<Long, byte[]> elements(long indexId, long from, int count, long asOfAddress) throws IOException {
        return ask(new RepairRequest.Elements(indexId, from, count, asOfAddress));
    }

    /** How many requests have got no answer at all. */
    long failures() {
        return failures.get();
    }

    @Override
    public String toString() {
        return name;
    }

    private synchronized Map<Long, byte[]> ask(RepairRequest request) throws IOException {
        long beganAtNanos = System.nanoTime();
        if (beganAtNanos - skippedUntilNanos < 0) {
            failures.incrementAndGet();
            throw new IOException("it has just failed to answer");
        }
        RepairAnswer answer;
        try {
            PeerLink open = openLink();
            open.send(request.write().toByteArray());
            answer = RepairAnswer.receive(open);
        } catch (IOException unanswered) {
            closeLink();
            failures.incrementAndGet();
            // A frozen node must not keep the threads that read for consumers waiting most of the time.
            skippedUntilNanos = System.nanoTime() + 4 * (System.nanoTime() - beganAtNanos);
            throw unanswered;
        }
        usedAtNanos = System.nanoTime();
        LockSupport.parkNanos(
                beganAtNanos + TimeUnit.SECONDS.toNanos(answer.sizeBytes()) / BYTES_PER_SECOND - usedAtNanos);
        if (answer.refusal() != null) {
            throw new IOException(answer.refusal());
        }
        return answer.pieces();
    }

    private PeerLink openLink() throws IOException {
        if (link == null || !link.isOpen() || System.nanoTime() - usedAtNanos > MAX_IDLE_NANOS) {
            closeLink();
            link = connector.call(name, LinkPurpose.REPAIR).link();
        }
        return link;
    }

    private void closeLink() {
        if (link != null) {
            link.close();
            link = null;
        }
    }
}
