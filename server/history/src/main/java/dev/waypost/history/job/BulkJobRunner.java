package dev.waypost.history.job;

import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJob.Phase;
import dev.waypost.engine.api.admin.BulkJobSpec;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.history.trace.BrokerAccess;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.store.Store;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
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

    /**
     * Creates a job with an id that no job has yet, on the thread of the engine that is to keep it. Call {@link #run}
     * next.
     */
    public BulkJob create(AdminApi admin, String id, Actor by, String host, BulkAction<?> action, boolean dryRun) {
        long rights = HistoryReader.hashOfRights(admin, admin.accounts().requirePermission(by.user(), host));
        Encoder request = new Encoder();
        action.writeTo(request);
        List<Store> stores = broker.stores();
        if (stores.size() > 1) {
            request.list(stores, (store, ends) -> ends.number(store.journal().releasedAddress()));
        }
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
    public CompletableFuture<Optional<Refusal>> run(int shard, String id) {
        return CompletableFuture.supplyAsync(() -> work(shard, id), threads);
    }

    /** Resumes, in the background, the jobs that a restart or a change of leader has interrupted. */
    public void resume() {
        IntStream.range(0, broker.stores().size()).forEach(shard -> {
            var unused = CompletableFuture.runAsync(
                    () -> broker.callShard(shard, admin -> admin.jobs().interrupted())
                            .forEach(id -> threads.execute(() -> work(shard, id))),
                    threads);
        });
    }

    private Optional<Refusal> work(int shard, String id) {
        try {
            broker.callShard(shard, admin -> Optional.ofNullable(admin.jobs().find(id)))
                    .filter(job -> job.phase().isActive())
                    .ifPresent(job -> runPhases(shard, job));
            return Optional.empty();
        } catch (JobHandle.Halted halted) {
            return Optional.empty();
        } catch (RuntimeException failure) {
            // A job that fails because the broker is stopping is left for the next start.
            if (broker.isRunning()) {
                fail(shard, id, failure);
            }
            return failure instanceof Refusal refusal ? Optional.of(refusal) : Optional.empty();
        }
    }

    private void runPhases(int shard, BulkJob job) {
        BulkJobSpec spec = job.spec();
        HistoryReader reader = readers.apply(spec.by().user(), spec.host());
        Decoder request = new Decoder(reader.messages().require(spec.request()));
        BulkAction<?> action = BulkAction.read(spec.action(), request);
        List<Long> journalEnds = request.hasMore() ? request.list(Decoder::number) : List.of();
        JobHandle handle = new JobHandle(broker, shard, job);
        if (job.phase() == Phase.COUNTING) {
            new TargetSetBuilder<>(action, reader, handle, journalEnds).build();
        }
        if (handle.job().phase() == Phase.RUNNING) {
            new JobExecution<>(action, reader, handle).run();
        }
    }

    private void fail(int shard, String id, RuntimeException failure) {
        if (!(failure instanceof Refusal)) {
            LOG.warn("job {} failed", id, failure);
        }
        String error = Objects.requireNonNullElse(failure.getMessage(), "the broker's log has the cause");
        broker.callShard(
                shard,
                admin -> Optional.ofNullable(admin.jobs().find(id))
                        .map(job -> admin.jobs().fail(job, error)));
    }
}
