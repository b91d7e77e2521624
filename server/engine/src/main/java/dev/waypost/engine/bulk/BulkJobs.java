package dev.waypost.engine.bulk;

import dev.waypost.engine.budget.FairShare;
import dev.waypost.engine.bulk.BulkJob.Phase;
import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.topology.Topology;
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
public final class BulkJobs {
    public static final int MAX_ACTIVE = 16;
    public static final int MAX_REMEMBERED = 256;
    public static final long CONFIRMABLE_MILLIS = 3_600_000;
    private static final long MAX_BYTES_OF_SETS = 1L << 30;
    private static final int MAX_ERROR_BYTES = 1024;

    private final StoredJobs stored;
    private final Topology topology;
    private final Shelf shelf;
    private final Schedule schedule;
    private final Deadlines<String> expiries;
    private final List<String> interrupted;

    public BulkJobs(StoredJobs stored, Topology topology, Shelf shelf, Schedule schedule) {
        this.stored = stored;
        this.topology = topology;
        this.shelf = shelf;
        this.schedule = schedule;
        this.expiries = schedule.deadlines(this::expire);
        this.interrupted = active().stream().map(BulkJob::id).toList();
        stored.all().forEach(this::watchExpiry);
    }

    /** The jobs that were active when this engine took over. */
    public List<String> interrupted() {
        return interrupted;
    }

    public @Nullable BulkJob find(String id) {
        return stored.find(id);
    }

    /** The blobs that hold the job's set of messages, in order. */
    public List<Extent> chunksOf(BulkJob job) {
        return stored.chunksOf(job.id());
    }

    /** Stores the request as a blob, and passes the blob's extent to the function that makes the job's spec. */
    public BulkJob create(String host, byte[] request, Function<Extent, JobOrder> order, boolean dryRun) {
        requireRoomToRun(host);
        if (stored.all().size() >= MAX_REMEMBERED) {
            forgetOne(job -> 1);
        }
        return save(order.apply(shelf.putPart(ByteBuffer.wrap(request))), Phase.COUNTING, dryRun, JobCounts.NONE, "");
    }

    /** Drops the messages that an interrupted count had found. */
    public BulkJob beginCounting(BulkJob job) {
        stored.clearSet(job.id());
        return advance(job, JobCounts.NONE);
    }

    public void addToSet(BulkJob job, byte[] chunk) {
        while (stored.all().stream().mapToLong(stored::setBytesOf).sum() + chunk.length > MAX_BYTES_OF_SETS) {
            forgetOne(stored::setBytesOf);
        }
        stored.addChunk(job.id(), shelf.putPart(ByteBuffer.wrap(chunk)));
    }

    public BulkJob advance(BulkJob job, JobCounts counts) {
        return save(job.order(), job.phase(), job.dryRun(), counts, "");
    }

    /** Finishes the counting or running phase, and moves to the next. */
    public BulkJob complete(BulkJob job, JobCounts counts) {
        Phase next = job.phase() == Phase.RUNNING ? Phase.DONE : job.dryRun() ? Phase.COUNTED : Phase.RUNNING;
        return save(job.order(), next, job.dryRun(), counts, "");
    }

    /** Starts a dry run for real. Returns false, and does nothing, if the job was confirmed before. */
    public boolean confirm(BulkJob job) {
        if (!job.dryRun()) {
            return false;
        }
        if (job.phase() != Phase.COUNTED) {
            throw Refusal.preconditionFailed(
                    job.phase().isActive() ? "the dry run is still counting" : "the dry run was stopped or has failed");
        }
        requireRoomToRun(job.order().host());
        save(job.order(), Phase.RUNNING, false, job.counts(), "");
        return true;
    }

    /** Stops the job before its next step. Earlier steps are not undone. */
    public BulkJob stop(BulkJob job) {
        return end(job, Phase.STOPPED, "");
    }

    public BulkJob fail(BulkJob job, String error) {
        return end(job, Phase.FAILED, Wire.cut(error, MAX_ERROR_BYTES));
    }

    private BulkJob end(BulkJob job, Phase phase, String error) {
        return job.phase().hasEnded() ? job : save(job.order(), phase, job.dryRun(), job.counts(), error);
    }

    private BulkJob save(JobOrder order, Phase phase, boolean dryRun, JobCounts counts, String error) {
        BulkJob job = new BulkJob(order, phase, dryRun, counts, error, schedule.nowMillis());
        stored.save(job);
        watchExpiry(job);
        return job;
    }

    private void watchExpiry(BulkJob job) {
        if (job.phase() == Phase.COUNTED) {
            expiries.set(job.id(), job.changedAtMillis() + CONFIRMABLE_MILLIS);
        } else {
            expiries.clear(job.id());
        }
    }

    /** The job may have been deleted with its virtual host. */
    private void expire(String id) {
        if (stored.find(id) != null) {
            stored.forget(id);
        }
    }

    private List<BulkJob> active() {
        return stored.all().stream().filter(job -> job.phase().isActive()).toList();
    }

    private void requireRoomToRun(String host) {
        List<BulkJob> active = active();
        long inHost =
                active.stream().filter(job -> job.order().host().equals(host)).count();
        if (!FairShare.allowsOneMore(MAX_ACTIVE, active.size(), inHost, topology.hostCount())) {
            throw ReplyCode.RESOURCE_ERROR.because(active.size() + " jobs are running or waiting already");
        }
    }

    /** Evicts the oldest idle job of the user whose idle jobs weigh most, so no user evicts another's dry run. */
    private void forgetOne(ToLongFunction<BulkJob> weight) {
        BulkJob oldest = stored.all().stream()
                .filter(job -> !job.phase().isActive() && weight.applyAsLong(job) > 0)
                .collect(Collectors.groupingBy(job -> job.order().by().user()))
                .values()
                .stream()
                .max(Comparator.comparingLong(
                        jobs -> jobs.stream().mapToLong(weight).sum()))
                .orElseThrow(() -> ReplyCode.RESOURCE_ERROR.because(
                        "the sets of running jobs would take more than %d bytes; choose fewer messages"
                                .formatted(MAX_BYTES_OF_SETS)))
                .get(0);
        expiries.clear(oldest.id());
        stored.forget(oldest.id());
    }
}
