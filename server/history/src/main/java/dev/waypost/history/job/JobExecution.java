package dev.waypost.history.job;

import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJobProgress;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.StoredMessage;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A job's second stage: acts on the set, from the job's recorded position on. The engine applies a few steps at a time
 * and records the new position in the same round, so no step is applied twice.
 */
final class JobExecution<T> {
    private static final int MAX_STEPS = 256;
    private static final int MAX_BYTES = 512 << 10;

    private final BulkAction<T> action;
    private final HistoryReader reader;
    private final JobHandle handle;
    private final ActorRef actorRef;
    private final List<BulkAction.Step> waiting = new ArrayList<>();
    private long waitingBytes;

    JobExecution(BulkAction<T> action, HistoryReader reader, JobHandle handle) {
        this.action = action;
        this.reader = reader;
        this.handle = handle;
        this.actorRef = new ActorRef(handle.job().spec().by());
    }

    void run() {
        List<Extent> chunks = new ArrayList<>();
        handle.update((admin, job) -> {
            chunks.addAll(admin.jobs().chunksOf(job));
            return job;
        });
        long position = 0;
        for (Extent chunk : chunks) {
            List<Numbered<T>> targets = new ArrayList<>();
            for (Decoder in = new Decoder(reader.messages().require(chunk)); in.hasMore(); ) {
                T target = action.targets.reader().apply(in);
                if (++position > handle.job().counts().position()) {
                    targets.add(new Numbered<>(position, target));
                }
            }
            reader.messages().forEach(targets, action.targets.blobOf().compose(Numbered::target), this::add);
            if (position > handle.job().counts().position()) {
                flush(position);
            }
        }
        handle.update((admin, job) -> admin.jobs().complete(job, job.counts()));
    }

    private boolean add(Numbered<T> numbered, StoredMessage stored) {
        BulkAction.Step step = action.stepFor(numbered.target(), stored, reader, actorRef);
        waiting.add(step);
        waitingBytes += step.sizeBytes();
        if (waiting.size() == MAX_STEPS || waitingBytes >= MAX_BYTES) {
            flush(numbered.position());
        }
        return true;
    }

    private void flush(long position) {
        String blocked = reader.broker().blockedReason();
        if (waitingBytes > 0 && blocked != null) {
            throw ReplyCode.RESOURCE_ERROR.because("publishers are blocked: " + blocked);
        }
        List<BulkAction.Effect> steps = applyElsewhere(List.copyOf(waiting));
        waiting.clear();
        waitingBytes = 0;
        handle.update((admin, job) -> applySteps(steps, position, admin, job));
    }

    /** Applies the steps that are for other shards. Returns what is left to do, which for those is to count them. */
    private List<BulkAction.Effect> applyElsewhere(List<BulkAction.Step> steps) {
        Map<Integer, List<BulkAction.Effect>> byShard = steps.stream()
                .collect(Collectors.groupingBy(
                        step -> Objects.requireNonNullElse(step.shard(), handle.shard()),
                        Collectors.mapping(BulkAction.Step::effect, Collectors.toList())));
        List<BulkAction.Effect> left =
                new ArrayList<>(Objects.requireNonNullElse(byShard.remove(handle.shard()), List.of()));
        byShard.forEach((shard, effects) -> {
            // The job may have been stopped, or its user's rights taken away.
            handle.update((admin, job) -> job);
            List<Optional<SkipReason>> outcomes = reader.broker()
                    .callShard(
                            shard,
                            admin -> effects.stream()
                                    .map(effect -> Optional.ofNullable(effect.apply(admin)))
                                    .toList());
            outcomes.forEach(skip -> left.add(admin -> skip.orElse(null)));
        });
        return left;
    }

    /** Applies the steps up to a position. A target without a step is gone: its message has left the journal. */
    private static BulkJob applySteps(List<BulkAction.Effect> steps, long position, AdminApi admin, BulkJob job) {
        BulkJobProgress before = job.counts();
        Map<String, Long> skipped = new HashMap<>(before.skipped());
        long unread = position - before.position() - steps.size();
        if (unread > 0) {
            skipped.merge(SkipReason.GONE.word(), unread, Long::sum);
        }
        long done = before.done();
        try {
            for (BulkAction.Effect step : steps) {
                SkipReason skip = step.apply(admin);
                if (skip == null) {
                    done++;
                } else {
                    skipped.merge(skip.word(), 1L, Long::sum);
                }
            }
        } catch (RuntimeException failure) {
            BulkJob partly = admin.jobs()
                    .advance(job, new BulkJobProgress(before.found(), position, done, skipped, before.groups()));
            admin.jobs().fail(partly, String.valueOf(failure.getMessage()));
            throw failure;
        }
        return admin.jobs().advance(job, new BulkJobProgress(before.found(), position, done, skipped, before.groups()));
    }

    /** The first target of a set has position 1. */
    private record Numbered<T>(long position, T target) {}
}
