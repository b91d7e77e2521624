package dev.waypost.engine.admin;

import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJob.Phase;
import dev.waypost.engine.api.admin.BulkJobAdmin;
import dev.waypost.engine.api.admin.BulkJobProgress;
import dev.waypost.engine.api.admin.BulkJobSpec;
import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Moves bulk jobs from phase to phase, and keeps them within their limits. Other threads do a job's work. They
 * record its progress in the same round as each step, so an interrupted job resumes exactly where it was.
 *
 * <p>A job counts toward the memory for state but is never refused for it, since a redrive may be what frees that
 * memory.
 */
public final class BulkJobLifecycle implements BulkJobAdmin {
    static final int MAX_ACTIVE = 16;
    private static final long MAX_BYTES_OF_SETS = 1L << 30;
    private static final int MAX_ERROR_BYTES = 1024;

    private final BulkJobRegistry stored;
    private final EngineContext context;
    private final DeadlineQueue<String> expiries;
    private final List<String> interrupted;

    public BulkJobLifecycle(EngineContext context, BulkJobRegistry stored) {
        this.stored = stored;
        this.context = context;
        this.expiries = context.clock.deadlines(this::expire);
        this.interrupted = active().stream().map(BulkJob::id).toList();
        stored.all().forEach(this::scheduleExpiry);
    }

    @Override
    public List<String> interrupted() {
        return interrupted;
    }

    @Override
    public @Nullable BulkJob find(String id) {
        return stored.find(id);
    }

    @Override
    public List<Extent> chunksOf(BulkJob job) {
        return stored.chunksOf(job.id());
    }

    @Override
    public BulkJob create(String host, byte[] request, Function<Extent, BulkJobSpec> spec, boolean dryRun) {
        requireRoomToRun(host);
        if (stored.all().size() >= MAX_STORED) {
            evictOne(job -> 1);
        }
        Extent storedRequest = context.messageStore.appendPart(ByteBuffer.wrap(request));
        return save(spec.apply(storedRequest), Phase.COUNTING, dryRun, BulkJobProgress.NONE, "");
    }

    @Override
    public BulkJob beginCounting(BulkJob job) {
        stored.clearSet(job.id());
        return advance(job, BulkJobProgress.NONE);
    }

    @Override
    public void addToSet(BulkJob job, byte[] chunk) {
        while (stored.all().stream().mapToLong(stored::setBytesOf).sum() + chunk.length > MAX_BYTES_OF_SETS) {
            evictOne(stored::setBytesOf);
        }
        stored.addChunk(job.id(), context.messageStore.appendPart(ByteBuffer.wrap(chunk)));
    }

    @Override
    public BulkJob advance(BulkJob job, BulkJobProgress counts) {
        return save(job.spec(), job.phase(), job.dryRun(), counts, "");
    }

    @Override
    public BulkJob complete(BulkJob job, BulkJobProgress counts) {
        Phase next = job.phase() == Phase.RUNNING ? Phase.DONE : job.dryRun() ? Phase.COUNTED : Phase.RUNNING;
        return save(job.spec(), next, job.dryRun(), counts, "");
    }

    @Override
    public boolean confirm(BulkJob job) {
        if (!job.dryRun()) {
            return false;
        }
        if (job.phase() != Phase.COUNTED) {
            throw Refusal.preconditionFailed(
                    job.phase().isActive() ? "the dry run is still counting" : "the dry run was stopped or has failed");
        }
        requireRoomToRun(job.spec().host());
        save(job.spec(), Phase.RUNNING, false, job.counts(), "");
        return true;
    }

    @Override
    public BulkJob stop(BulkJob job) {
        return end(job, Phase.STOPPED, "");
    }

    @Override
    public BulkJob fail(BulkJob job, String error) {
        return end(job, Phase.FAILED, WireStrings.truncate(error, MAX_ERROR_BYTES));
    }

    private BulkJob end(BulkJob job, Phase phase, String error) {
        return job.phase().hasEnded() ? job : save(job.spec(), phase, job.dryRun(), job.counts(), error);
    }

    private BulkJob save(BulkJobSpec spec, Phase phase, boolean dryRun, BulkJobProgress counts, String error) {
        BulkJob job = new BulkJob(spec, phase, dryRun, counts, error, context.clock.nowMillis());
        stored.save(job);
        scheduleExpiry(job);
        return job;
    }

    private void scheduleExpiry(BulkJob job) {
        if (job.phase() == Phase.COUNTED) {
            expiries.set(job.id(), job.changedAtMillis() + CONFIRMABLE_MILLIS);
        } else {
            expiries.clear(job.id());
        }
    }

    /** The job may have been deleted with its virtual host. */
    private void expire(String id) {
        if (stored.find(id) != null) {
            stored.remove(id);
        }
    }

    private List<BulkJob> active() {
        return stored.all().stream().filter(job -> job.phase().isActive()).toList();
    }

    private void requireRoomToRun(String host) {
        List<BulkJob> active = active();
        long inHost =
                active.stream().filter(job -> job.spec().host().equals(host)).count();
        if (!FairShare.allowsOneMore(MAX_ACTIVE, active.size(), inHost, context.topology.hostCount())) {
            throw ReplyCode.RESOURCE_ERROR.because(active.size() + " jobs are running or waiting already");
        }
    }

    /** Evicts the oldest idle job of the user whose idle jobs weigh most, so no user evicts another's dry run. */
    private void evictOne(ToLongFunction<BulkJob> weight) {
        BulkJob oldest = stored.all().stream()
                .filter(job -> !job.phase().isActive() && weight.applyAsLong(job) > 0)
                .collect(Collectors.groupingBy(job -> job.spec().by().user()))
                .values()
                .stream()
                .max(Comparator.comparingLong(
                        jobs -> jobs.stream().mapToLong(weight).sum()))
                .orElseThrow(() -> ReplyCode.RESOURCE_ERROR.because(
                        "the sets of running jobs would take more than %d bytes; choose fewer messages"
                                .formatted(MAX_BYTES_OF_SETS)))
                .get(0);
        expiries.clear(oldest.id());
        stored.remove(oldest.id());
    }
}
