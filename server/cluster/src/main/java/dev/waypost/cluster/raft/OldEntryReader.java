package dev.waypost.cluster.raft;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/**
 * Reads entries for followers that are behind. SOFAJRaft holds a lock meanwhile and stops at any failure, so an entry
 * that cannot be had, or not in time, is replaced by one byte that says why. The follower refuses that.
 */
final class OldEntryReader {
    /** The follower asks again. */
    static final byte LATE = 1;

    /** The follower fetches a snapshot instead. */
    static final byte DAMAGED = 2;

    private static final long TIMEOUT_MILLIS = 500;

    private final JournalLog log;
    private final Executor threads;
    private final Semaphore reads = new Semaphore(ClusterSettings.MAX_NODES);

    OldEntryReader(JournalLog log, Executor threads) {
        this.log = log;
        this.threads = threads;
    }

    ByteBuffer dataOf(long index) {
        ByteBuffer recent = log.recentData(index);
        if (recent != null) {
            return recent;
        }
        if (!reads.tryAcquire()) {
            return standIn(LATE);
        }
        return CompletableFuture.supplyAsync(() -> read(index), threads)
                .completeOnTimeout(standIn(LATE), TIMEOUT_MILLIS, MILLISECONDS)
                .join();
    }

    private ByteBuffer read(long index) {
        try {
            ByteBuffer data = log.readData(index);
            return data == null ? standIn(LATE) : data;
        } catch (StoreException failure) {
            return standIn(DAMAGED);
        } finally {
            reads.release();
        }
    }

    private static ByteBuffer standIn(byte reason) {
        return ByteBuffer.wrap(new byte[] {reason});
    }
}
