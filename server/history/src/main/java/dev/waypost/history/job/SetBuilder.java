package dev.waypost.history.job;

import dev.waypost.engine.bulk.BulkJob;
import dev.waypost.engine.bulk.BulkJobs;
import dev.waypost.engine.bulk.JobCounts;
import dev.waypost.history.story.Reading;
import dev.waypost.store.codec.Encoder;
import java.util.HashMap;
import java.util.Map;

/** The first stage of a job: counts what its action finds, and stores the targets in the journal a chunk at a time. */
final class SetBuilder<T> {
    private static final int CHUNK_BYTES = 64 << 10;
    private static final int MAX_GROUPS = 10;
    private static final long REPORT_MILLIS = 250;

    private final Action<T> action;
    private final Reading reading;
    private final Progress progress;
    private final Encoder chunk = new Encoder();
    private final Map<String, Long> skipped = new HashMap<>();
    private final Map<String, Long> groups = new HashMap<>();
    private long found;
    private long reportedAtMillis;

    SetBuilder(Action<T> action, Reading reading, Progress progress) {
        this.action = action;
        this.reading = reading;
        this.progress = progress;
        this.reportedAtMillis = reading.desk().nowMillis();
    }

    void build() {
        if (progress.job().counts().found() > 0) {
            progress.update((office, job) -> office.jobs().beginCounting(job));
        }
        action.find(this);
        store(BulkJobs::complete);
    }

    Reading reading() {
        return reading;
    }

    /** Whether a message was stored before the job was created. Later messages are left out, even after a restart. */
    boolean predates(long address) {
        return address < progress.job().order().request().address();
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

    void skip(Skip why) {
        found++;
        skipped.merge(why.word(), 1L, Long::sum);
    }

    void add(T target) {
        action.writeTarget(target, chunk);
        if (chunk.size() >= CHUNK_BYTES) {
            store(BulkJobs::advance);
        }
    }

    /** Called during a scan. Records the count so far, and throws if the job has been stopped. Always returns true. */
    boolean report() {
        if (Math.abs(reading.desk().nowMillis() - reportedAtMillis) >= REPORT_MILLIS) {
            store(BulkJobs::advance);
        }
        return true;
    }

    private void store(Change change) {
        byte[] targets = chunk.toByteArray();
        JobCounts counts = new JobCounts(found, 0, 0, skipped, groups);
        progress.update((office, job) -> {
            if (targets.length > 0) {
                office.jobs().addToSet(job, targets);
            }
            return change.apply(office.jobs(), job, counts);
        });
        chunk.clear();
        reportedAtMillis = reading.desk().nowMillis();
    }

    private interface Change {
        BulkJob apply(BulkJobs jobs, BulkJob job, JobCounts counts);
    }
}
