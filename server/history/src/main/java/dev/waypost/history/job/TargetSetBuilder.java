package dev.waypost.history.job;

import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJobAdmin;
import dev.waypost.engine.api.admin.BulkJobProgress;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.ShardOrder;
import dev.waypost.store.codec.Encoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The first stage of a job: counts what its action finds, and stores the targets in the journal a chunk at a time. */
final class TargetSetBuilder<T> {
    private static final int CHUNK_BYTES = 64 << 10;
    private static final int MAX_GROUPS = 10;
    private static final long REPORT_MILLIS = 250;

    private final BulkAction<T> action;
    private final HistoryReader reader;
    private final JobHandle handle;
    private final List<Long> journalEnds;
    private final Encoder chunk = new Encoder();
    private final Map<String, Long> skipped = new HashMap<>();
    private final Map<String, Long> groups = new HashMap<>();
    private long found;
    private long reportedAtMillis;

    /** The ends are those of all shards' journals when the job was created; none if there was one shard. */
    TargetSetBuilder(BulkAction<T> action, HistoryReader reader, JobHandle handle, List<Long> journalEnds) {
        this.journalEnds = journalEnds;
        this.action = action;
        this.reader = reader;
        this.handle = handle;
        this.reportedAtMillis = reader.broker().nowMillis();
    }

    void build() {
        if (handle.job().counts().found() > 0) {
            handle.update((admin, job) -> admin.jobs().beginCounting(job));
        }
        action.find(this);
        store(BulkJobAdmin::complete);
    }

    HistoryReader reader() {
        return reader;
    }

    /** Whether a message was stored before the job was created. Later messages are left out, even after a restart. */
    boolean predatesJob(long address) {
        int shard = Shards.ofAddress(address);
        return shard == handle.shard()
                ? address < handle.job().spec().request().address()
                : shard < journalEnds.size() && address < journalEnds.get(shard);
    }

    long found() {
        return found;
    }

    /** Counts a message that will be {@linkplain #add added}. */
    void count(String group) {
        found++;
        if (groups.size() < MAX_GROUPS || groups.containsKey(group)) {
            groups.merge(group, 1L, Long::sum);
        }
    }

    void skip(SkipReason why) {
        found++;
        skipped.merge(why.word(), 1L, Long::sum);
    }

    void add(T target) {
        action.targets.writer().accept(target, chunk);
        if (chunk.size() >= CHUNK_BYTES) {
            store(BulkJobAdmin::advance);
        }
    }

    void addOldestFirst(List<Dated<T>> targets) {
        ShardOrder.sort(
                        targets,
                        dated -> action.targets.blobOf().apply(dated.target()).address(),
                        Dated::publishedAtMillis,
                        0)
                .forEach(dated -> add(dated.target()));
    }

    /** Called during a scan. Records the count so far, and throws if the job has been stopped. Always returns true. */
    boolean reportProgress() {
        if (Math.abs(reader.broker().nowMillis() - reportedAtMillis) >= REPORT_MILLIS) {
            store(BulkJobAdmin::advance);
        }
        return true;
    }

    private void store(Change change) {
        byte[] targets = chunk.toByteArray();
        BulkJobProgress counts = new BulkJobProgress(found, 0, 0, skipped, groups);
        handle.update((admin, job) -> {
            if (targets.length > 0) {
                admin.jobs().addToSet(job, targets);
            }
            return change.apply(admin.jobs(), job, counts);
        });
        chunk.clear();
        reportedAtMillis = reader.broker().nowMillis();
    }

    record Dated<T>(T target, long publishedAtMillis) {}

    private interface Change {
        BulkJob apply(BulkJobAdmin jobs, BulkJob job, BulkJobProgress counts);
    }
}
