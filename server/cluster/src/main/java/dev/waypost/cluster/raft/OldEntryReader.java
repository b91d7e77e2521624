package dev.waypost.cluster.raft;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.alipay.sofa.jraft.entity.LogId;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.ReplicatedEntry;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Reads entries for followers that are behind. SOFAJRaft asks for thousands of entries under one lock, and stops at any
 * failure. So they are read ahead on another thread, and an entry that cannot be had, or not at once, is replaced by
 * one byte that says why. The follower refuses that. Thread-safe.
 */
final class OldEntryReader {
    /** The follower asks again, by when the entry may have been read. */
    static final byte LATE = 1;

    /** The follower fetches a snapshot instead. */
    static final byte DAMAGED = 2;

    private static final long TIMEOUT_MILLIS = 100;
    private static final int READ_AHEAD_BYTES = 1 << 20;
    private static final int READ_AHEAD_ENTRIES = 1024;
    private static final int MAX_KEPT_BYTES = 8 << 20;
    private static final int MAX_KEPT_ENTRIES = 8 * READ_AHEAD_ENTRIES;
    private static final int KEPT_TICKS = 50;

    private final JournalLog log;
    private final Executor threads;
    private final Map<LogId, ByteBuffer> kept = new LinkedHashMap<>();

    private CompletableFuture<Boolean> readInTime = completedFuture(true);
    private boolean isReading;
    private long keptBytes;
    private int idleTicks;

    OldEntryReader(JournalLog log, Executor threads) {
        this.log = log;
        this.threads = threads;
    }

    ByteBuffer dataOf(long term, long index) {
        ByteBuffer recent = log.reader().recentData(index);
        if (recent != null) {
            return recent;
        }
        LogId id = new LogId(index, term);
        ByteBuffer data = find(id);
        // The first read may be one for another follower.
        for (int reads = 0; data == null && reads < 2 && readFrom(index).join(); reads++) {
            data = find(id);
        }
        return data == null ? standIn(LATE) : data;
    }

    synchronized void tick() {
        if (++idleTicks == KEPT_TICKS) {
            kept.clear();
            keptBytes = 0;
        }
    }

    private synchronized @Nullable ByteBuffer find(LogId id) {
        idleTicks = 0;
        return kept.get(id);
    }

    /** One read at a time. Once it is overdue, nobody waits for it. */
    private synchronized CompletableFuture<Boolean> readFrom(long index) {
        if (!isReading) {
            isReading = true;
            readInTime = CompletableFuture.supplyAsync(() -> readAhead(index), threads)
                    .completeOnTimeout(false, TIMEOUT_MILLIS, MILLISECONDS);
        }
        return readInTime;
    }

    private boolean readAhead(long from) {
        try {
            long bytes = 0;
            for (long index = from; index < from + READ_AHEAD_ENTRIES && bytes < READ_AHEAD_BYTES; index++) {
                ReplicatedEntry entry = log.reader().describe(index);
                ByteBuffer data = entry == null ? null : read(index);
                if (entry == null || data == null || !entry.equals(log.reader().describe(index))) {
                    break;
                }
                keep(new LogId(index, entry.term()), data);
                bytes += data.remaining();
            }
            return true;
        } finally {
            synchronized (this) {
                isReading = false;
            }
        }
    }

    private @Nullable ByteBuffer read(long index) {
        try {
            return log.reader().readData(index);
        } catch (StoreException failure) {
            return standIn(DAMAGED);
        }
    }

    private synchronized void keep(LogId id, ByteBuffer data) {
        Iterator<ByteBuffer> oldestFirst = kept.values().iterator();
        while (keptBytes > MAX_KEPT_BYTES || kept.size() > MAX_KEPT_ENTRIES) {
            keptBytes -= oldestFirst.next().remaining();
            oldestFirst.remove();
        }
        if (kept.putIfAbsent(id, data) == null) {
            keptBytes += data.remaining();
        }
        idleTicks = 0;
    }

    private static ByteBuffer standIn(byte reason) {
        return ByteBuffer.wrap(new byte[] {reason});
    }
}
