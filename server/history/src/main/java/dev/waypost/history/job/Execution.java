package dev.waypost.history.job;

import dev.waypost.engine.admin.Office;
import dev.waypost.engine.bulk.BulkJob;
import dev.waypost.engine.bulk.JobCounts;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.Stored;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A job's second stage: acts on the set, from the job's recorded position on. The engine applies a few steps at a time
 * and records the new position in the same round, so no step is applied twice.
 */
final class Execution<T> {
    private static final int MAX_STEPS = 256;
    private static final int MAX_BYTES = 512 << 10;

    private final Action<T> action;
    private final Reading reading;
    private final Progress progress;
    private final Signature signature;
    private final List<Action.Step> waiting = new ArrayList<>();
    private long waitingBytes;

    Execution(Action<T> action, Reading reading, Progress progress) {
        this.action = action;
        this.reading = reading;
        this.progress = progress;
        this.signature = new Signature(progress.job().order().by());
    }

    void run() {
        List<Extent> chunks = new ArrayList<>();
        progress.update((office, job) -> {
            chunks.addAll(office.jobs().chunksOf(job));
            return job;
        });
        long position = 0;
        for (Extent chunk : chunks) {
            List<Numbered<T>> targets = new ArrayList<>();
            for (Decoder in = new Decoder(reading.contents().require(chunk)); in.hasMore(); ) {
                T target = action.readTarget(in);
                if (++position > progress.job().counts().position()) {
                    targets.add(new Numbered<>(position, target));
                }
            }
            reading.contents().forEach(targets, numbered -> action.blobOf(numbered.target()), this::add);
            if (position > progress.job().counts().position()) {
                flush(position);
            }
        }
        progress.update((office, job) -> office.jobs().complete(job, job.counts()));
    }

    private boolean add(Numbered<T> numbered, Stored stored) {
        Action.Step step = action.stepFor(numbered.target(), stored, reading, signature);
        waiting.add(step);
        waitingBytes += step.sizeBytes();
        if (waiting.size() == MAX_STEPS || waitingBytes >= MAX_BYTES) {
            flush(numbered.position());
        }
        return true;
    }

    private void flush(long position) {
        if (waitingBytes > 0 && reading.desk().hasDiskAlarm()) {
            throw ReplyCode.RESOURCE_ERROR.because("publishers are blocked: low on disk");
        }
        List<Action.Step> steps = List.copyOf(waiting);
        waiting.clear();
        waitingBytes = 0;
        progress.update((office, job) -> take(steps, position, office, job));
    }

    /** Applies the steps up to a position. A target without a step is gone: its message has left the journal. */
    private static BulkJob take(List<Action.Step> steps, long position, Office office, BulkJob job) {
        JobCounts before = job.counts();
        Map<String, Long> skipped = new HashMap<>(before.skipped());
        long unread = position - before.position() - steps.size();
        if (unread > 0) {
            skipped.merge(Skip.GONE.word(), unread, Long::sum);
        }
        long done = before.done();
        try {
            for (Action.Step step : steps) {
                Skip skip = step.effect().apply(office);
                if (skip == null) {
                    done++;
                } else {
                    skipped.merge(skip.word(), 1L, Long::sum);
                }
            }
        } catch (RuntimeException failure) {
            BulkJob partly =
                    office.jobs().advance(job, new JobCounts(before.found(), position, done, skipped, before.groups()));
            office.jobs().fail(partly, String.valueOf(failure.getMessage()));
            throw failure;
        }
        return office.jobs().advance(job, new JobCounts(before.found(), position, done, skipped, before.groups()));
    }

    /** The first target of a set has position 1. */
    private record Numbered<T>(long position, T target) {}
}
