package dev.waypost.store.checkpoint;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.repair.SegmentRepair;
import dev.waypost.store.repair.SegmentVerifier;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.LiveBlobs;
import dev.waypost.store.segment.ReadFailure;
import dev.waypost.store.segment.Segment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the files in the {@link DamageLog} repaired from other replicas, on the housekeeping thread. It works after a
 * checkpoint, whose indexes say what is live. Until then, readers get what is damaged from those replicas directly.
 */
final class RepairScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(RepairScheduler.class);
    /** Bounded, since the next checkpoint waits. */
    private static final long BYTES_PER_STEP = 64 << 20;

    private static final long FIRST_RETRY_MILLIS = 2_000;
    private static final long LAST_RETRY_MILLIS = 600_000;

    private final Disk disk;
    private final JournalSegments segments;
    private final PageFiles pages;
    private final BlobReader blobs;
    private final DamageLog damage;
    private final SegmentRepair repair;
    private final Scrubber scrubber;
    private final LongSupplier committedAddress;
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final Map<String, Retry> retries = new HashMap<>();

    RepairScheduler(StoreFiles files, Scrubber scrubber, LongSupplier committedAddress, RandomGenerator random) {
        this.disk = files.disk();
        this.segments = files.segments();
        this.pages = files.pages();
        this.blobs = files.blobs();
        this.damage = files.damage();
        this.repair = new SegmentRepair(disk, segments, blobs, files.replicas(), random);
        this.scrubber = scrubber;
        this.committedAddress = committedAddress;
    }

    /** Whether a checkpoint should be taken soon for the sake of a repair. Callable from any thread. */
    boolean isWanted() {
        return damage.hasNewFiles() || !requests.isEmpty();
    }

    /** Completes when a repair of the segment has been tried, whether it worked or not. Callable from any thread. */
    CompletableFuture<Void> request(FileFault segmentFault) {
        Request request = new Request(segmentFault.fileName(), new CompletableFuture<>());
        damage.report(segmentFault);
        requests.add(request);
        return request.tried();
    }

    /** Call it once the checkpoint is durable. Returns when to call it again. */
    long step(Snapshot snapshot, long checkpointAddress, long nowMillis) {
        long readBytes = 0;
        for (Request request = requests.poll(); request != null; request = requests.poll()) {
            try {
                readBytes += repairSegment(request.fileName(), snapshot, checkpointAddress, nowMillis);
            } finally {
                request.tried().complete(null);
            }
        }
        long dueAtMillis = Long.MAX_VALUE;
        for (String name : damage.fileNames()) {
            if (JournalSegments.isFileName(name)) {
                if (readBytes < BYTES_PER_STEP && dueAtMillis(name, nowMillis) <= nowMillis) {
                    readBytes += repairSegment(name, snapshot, checkpointAddress, nowMillis);
                }
                dueAtMillis =
                        Math.min(dueAtMillis, damage.contains(name) ? dueAtMillis(name, nowMillis) : Long.MAX_VALUE);
            } else if (!PageFiles.isFileName(name) || pages.isIntact()) {
                // Pages have been repaired before the checkpoint, whose own files are new.
                damage.resolve(name);
            }
        }
        return dueAtMillis;
    }

    private long dueAtMillis(String name, long nowMillis) {
        Retry retry = retries.get(name);
        return retry == null || nowMillis < retry.failedAtMillis()
                ? nowMillis
                : retry.failedAtMillis() + retry.pauseMillis();
    }

    /** Returns the size of the segment. It may have been packed or deleted since its file was reported. */
    private long repairSegment(String name, Snapshot snapshot, long checkpointAddress, long nowMillis) {
        long base = JournalSegments.baseOf(name);
        Optional<Segment> found = segments.findUpTo(base, committedAddress.getAsLong());
        if (found.isPresent() && !isIntact(base)) {
            repairLive(found.get(), snapshot, checkpointAddress);
        }
        Retry last = retries.remove(name);
        if (isIntact(base)) {
            found.filter(segment -> segments.hasUnpacked(base)).ifPresent(segments::markRepaired);
            damage.resolve(name);
        } else {
            if (last == null) {
                LOG.warn("{} stays damaged for now: no replica that has answered has a good copy", name);
                scrubber.verify(liveIn(found.orElseThrow(), snapshot).blobs(), snapshot);
            }
            long pauseMillis = last == null ? FIRST_RETRY_MILLIS : Math.min(2 * last.pauseMillis(), LAST_RETRY_MILLIS);
            retries.put(name, new Retry(nowMillis, pauseMillis));
        }
        return found.map(Segment::storedBytes).orElse(0L);
    }

    private boolean isIntact(long base) {
        return segments.findUpTo(base, committedAddress.getAsLong())
                .flatMap(segment -> SegmentVerifier.verify(disk, segment))
                .isEmpty();
    }

    private void repairLive(Segment segment, Snapshot snapshot, long checkpointAddress) {
        Live live = liveIn(segment, snapshot);
        boolean isReplayed =
                segments.isLast(segment) || segments.isRetained(segment) || segment.end() > checkpointAddress;
        repair.run(segment, live.blobs(), live.isComplete() && !isReplayed);
    }

    private Live liveIn(Segment segment, Snapshot snapshot) {
        LiveBlobs live = new LiveBlobs(segment.base());
        try {
            long unreadable = snapshot.forEachLive(pages, blobs, (indexId, message, blob) -> {
                if (blob.address() >= segment.base() && blob.address() < segment.end()) {
                    live.addIfAbsent(blob);
                }
            });
            return new Live(live, unreadable < segment.base() && !pages.needsRepair());
        } catch (ReadFailure failure) {
            damage.report(failure.fault());
            return new Live(live, false);
        }
    }

    private record Live(LiveBlobs blobs, boolean isComplete) {}

    private record Request(String fileName, CompletableFuture<Void> tried) {}

    private record Retry(long failedAtMillis, long pauseMillis) {}
}
