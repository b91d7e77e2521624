package dev.waypost.history.job;

import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJob.Phase;
import dev.waypost.engine.api.admin.BulkJobSpec;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.history.trace.BrokerAccess;
import dev.waypost.history.trace.HistoryReader;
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
public final class BulkJobRunner {
    private static final Logger LOG = LoggerFactory.getLogger(BulkJobRunner.class);

    private final BrokerAccess broker;
    private final Executor threads;
    private final BiFunction<String, String, HistoryReader> readers;

    /** The function opens a reader for a user and a virtual host. */
    public BulkJobRunner(BrokerAccess broker, Executor threads, BiFunction<String, String, HistoryReader> readers) {
        this.broker = broker;
        this.threads = threads;
        this.readers = readers;
    }

    /** Creates a job with an id that no job has yet, on the engine's thread. Call {@link #run} next. */
    public static BulkJob create(
            AdminApi admin, String id, Actor by, String host, BulkAction<?> action, boolean dryRun) {
        long rights = HistoryReader.hashOfRights(admin, admin.accounts().requirePermission(by.user(), host));
        Encoder request = new Encoder();
        action.writeTo(request);
        return admin.jobs()
                .create(
                        host,
                        request.toByteArray(),
                        blob -> new BulkJobSpec(id, host, by, action.name, blob, rights),
                        dryRun);
    }

    /** The same id whenever a user makes the same request with the same key. */
    public static String idFor(String key, Actor by, String host, BulkAction<?> action, boolean dryRun) {
        Encoder request = new Encoder().text(key).text(by.user()).text(host).flag(dryRun);
        action.writeTo(request.text(action.name));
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
                () -> broker.callEngine(admin -> admin.jobs().interrupted())
                        .forEach(id -> threads.execute(() -> work(id))),
                threads);
    }

    private Optional<Refusal> work(String id) {
        try {
            broker.callEngine(admin -> Optional.ofNullable(admin.jobs().find(id)))
                    .filter(job -> job.phase().isActive())
                    .ifPresent(this::runPhases);
            return Optional.empty();
        } catch (JobHandle.Halted halted) {
            return Optional.empty();
        } catch (RuntimeException failure) {
            // A job that fails because the broker is stopping is left for the next start.
            if (broker.isRunning()) {
                fail(id, failure);
            }
            return failure instanceof Refusal refusal ? Optional.of(refusal) : Optional.empty();
        }
    }

    private void runPhases(BulkJob job) {
        BulkJobSpec spec = job.spec();
        HistoryReader reader = readers.apply(spec.by().user(), spec.host());
        BulkAction<?> action =
                BulkAction.read(spec.action(), new Decoder(reader.messages().require(spec.request())));
        JobHandle handle = new JobHandle(broker, job);
        if (job.phase() == Phase.COUNTING) {
            new TargetSetBuilder<>(action, reader, handle).build();
        }
        if (handle.job().phase() == Phase.RUNNING) {
            new JobExecution<>(action, reader, handle).run();
        }
    }

    private void fail(String id, RuntimeException failure) {
        if (!(failure instanceof Refusal)) {
            LOG.warn("job {} failed", id, failure);
        }
        String error = Objects.requireNonNullElse(failure.getMessage(), "the broker's log has the cause");
        broker.callEngine(admin -> Optional.ofNullable(admin.jobs().find(id))
                .map(job -> admin.jobs().fail(job, error)));
    }
}
