package dev.waypost.engine.lease;

import dev.waypost.engine.lease.LeaseFacts.LeaseSaved;
import dev.waypost.engine.lease.LeaseFacts.OutputsQueued;
import java.util.ArrayDeque;
import java.util.Collection;

/** The durable state of one lease: how far its node has got, and the outputs after that. Only facts change it. */
final class Lease {
    private static final int OVERHEAD_BYTES = 100;

    private final ArrayDeque<OutputsQueued> unreceived = new ArrayDeque<>();
    private LeaseSaved saved;
    private long unreceivedBytes;
    private long heapBytes;

    Lease(LeaseSaved first) {
        this.saved = first;
    }

    LeaseSaved saved() {
        return saved;
    }

    /** Oldest first. The caller must not change it. */
    Collection<OutputsQueued> unreceived() {
        return unreceived;
    }

    /** How many groups of outputs have been queued since the lease began. */
    long queuedCount() {
        return saved.receivedCount() + unreceived.size();
    }

    /** The size of the unreceived outputs with their messages. */
    long unreceivedBytes() {
        return unreceivedBytes;
    }

    /** The size of the unreceived outputs as every node keeps them, without their messages. */
    long heapBytes() {
        return heapBytes;
    }

    void update(LeaseSaved next) {
        for (long count = saved.receivedCount(); count < next.receivedCount(); count++) {
            count(unreceived.removeFirst(), -1);
        }
        saved = next;
    }

    void append(OutputsQueued outputs) {
        unreceived.addLast(outputs);
        count(outputs, 1);
    }

    private void count(OutputsQueued outputs, long sign) {
        unreceivedBytes += sign * outputs.sizeBytes();
        heapBytes += sign * (OVERHEAD_BYTES + outputs.events().length + outputs.messages().length);
    }
}
