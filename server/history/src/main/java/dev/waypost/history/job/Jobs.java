package dev.waypost.history.job;

import dev.waypost.engine.admin.Office;
import dev.waypost.engine.bulk.BulkJob;
import dev.waypost.engine.bulk.BulkJob.Phase;
import dev.waypost.engine.bulk.JobOrder;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.history.story.Desk;
import dev.waypost.history.story.Reading;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs bulk jobs on threads beside the engine. The engine keeps each job's durable record. */
public final class Jobs {
    private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);

    private final Desk desk;
    private final Executor threads;
    private final BiFunction<String, String, Reading> readings;

    /** The function opens a reader for a user and a virtual host. */
    public Jobs(Desk desk, Executor threads, BiFunction<String, String, Reading> readings) {
        this.desk = desk;
        this.threads = threads;
        this.readings = readings;
    }

    /** Creates a job, on the engine's thread. Call {@link #run} next. The party is the user and connection that ask. */
    public static BulkJob create(Office office, Party by, String host, Action<?> action, boolean dryRun) {
        return create(office, UUID.randomUUID().toString(), by, host, action, dryRun);
    }

    /** The same, with a given id that no job has yet. */
    public static BulkJob create(Office office, String id, Party by, String host, Action<?> action, boolean dryRun) {
        long rights = Reading.hashOfRights(office, office.accounts().requirePermission(by.user(), host));
        Encoder request = new Encoder();
        action.writeTo(request);
        return office.jobs()
                .create(
                        host,
                        request.toByteArray(),
                        blob -> new JobOrder(id, host, by, action.name(), blob, rights),
                        dryRun);
    }

    /** The same id whenever a user makes the same request with the same key. */
    public static String idFor(String key, Party by, String host, Action<?> action, boolean dryRun) {
        Encoder request = new Encoder().text(key).text(by.user()).text(host).flag(dryRun);
        action.writeTo(request.text(action.name()));
        return UUID.nameUUIDFromBytes(request.toByteArray()).toString();
    }

    /**
     * Call it once when a job has been created, and once when it has been confirmed.
     *
     * @return completes when the job is no longer active, with the refusal that ended it, if one did
     */
    public CompletableFuture<Optional<Refusal>> run(String id) {
        return CompletableFuture.supplyAsync(() -> work(id), threads);
    }

    /** Resumes, in the background, the jobs that a restart or a change of leader has interrupted. */
    public void resume() {
        var unused = CompletableFuture.runAsync(
                () -> desk.ask(office -> office.jobs().interrupted()).forEach(id -> threads.execute(() -> work(id))),
                threads);
    }

    private Optional<Refusal> work(String id) {
        try {
            desk.ask(office -> Optional.ofNullable(office.jobs().find(id)))
                    .filter(job -> job.phase().isActive())
                    .ifPresent(this::carryOut);
            return Optional.empty();
        } catch (Progress.Halted halted) {
            return Optional.empty();
        } catch (RuntimeException failure) {
            // A job that fails because the broker is stopping is left for the next start.
            if (desk.isRunning()) {
                fail(id, failure);
            }
            return failure instanceof Refusal refusal ? Optional.of(refusal) : Optional.empty();
        }
    }

    private void carryOut(BulkJob job) {
        JobOrder order = job.order();
        Reading reading = readings.apply(order.by().user(), order.host());
        Action<?> action =
                Action.read(order.action(), new Decoder(reading.contents().require(order.request())));
        Progress progress = new Progress(desk, job);
        if (job.phase() == Phase.COUNTING) {
            new SetBuilder<>(action, reading, progress).build();
        }
        if (progress.job().phase() == Phase.RUNNING) {
            new Execution<>(action, reading, progress).run();
        }
    }

    private void fail(String id, RuntimeException failure) {
        if (!(failure instanceof Refusal)) {
            LOG.warn("job {} failed", id, failure);
        }
        String error = Objects.requireNonNullElse(failure.getMessage(), "the broker's log has the cause");
        desk.ask(office -> Optional.ofNullable(office.jobs().find(id))
                .map(job -> office.jobs().fail(job, error)));
    }
}
