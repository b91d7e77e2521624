package dev.waypost.http.history;

import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJobAdmin;
import dev.waypost.engine.api.admin.BulkJobProgress;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.QueueSummary;
import dev.waypost.history.job.BulkAction;
import dev.waypost.history.job.BulkJobRunner;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Starts, confirms, shows and stops the jobs of bulk actions. */
public record JobRoutes(EngineAccess engine) {
    /** The reply waits this long for the job's outcome, so that a short job needs no polling. */
    private static final long WAIT_MILLIS = 2000;

    private static final String JOB = "/api/jobs/{id}";

    public List<HttpRoute> routes() {
        return List.of(
                HttpRoute.get(JOB, MANAGEMENT, "The progress of a bulk action")
                        .to(call -> answer(call, (admin, job) -> job)),
                HttpRoute.post(
                                JOB + "/confirm",
                                MANAGEMENT,
                                "Acts on exactly the messages that a dry run counted. Repeating it does nothing twice")
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(this::confirm),
                HttpRoute.delete(JOB, MANAGEMENT, "Stops a bulk action. What it has done stays done")
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(call -> answer(call, (admin, job) -> admin.jobs().stop(job))));
    }

    CompletableFuture<Reply> start(ApiCall call, BulkAction<?> action, boolean dryRun) {
        Actor by = call.actor();
        String host = call.virtualHost();
        String key = call.headers().getOrDefault("Idempotency-Key", "");
        String id = key.isBlank() ? call.id() : BulkJobRunner.idFor(key, by, host, action, dryRun);
        BulkJobRunner jobs = engine.context().history().jobs();
        Function<AdminApi, Optional<BulkJob>> findOrCreate = admin -> {
            Optional<BulkJob> earlier = Optional.ofNullable(admin.jobs().find(id));
            if (earlier.isEmpty()) {
                jobs.create(admin, id, by, host, action, dryRun);
            }
            return earlier;
        };
        return engine.ask(admin -> action.queue()
                        .map(name -> admin.messages().findQueue(host, name))
                        .map(QueueSummary::shard)
                        .orElse(Shards.METADATA))
                .thenCompose(ofQueue -> shardOf(id, ofQueue))
                .thenCompose(shard -> engine.ask(shard, findOrCreate).thenCompose(earlier -> {
                    call.audit("job " + id + " " + call.json().raw());
                    return earlier.isEmpty()
                            ? run(call, shard, id)
                            : replyWithJob(call, shard, id, failureOf(earlier.get()));
                }));
    }

    /** The shard that keeps a job, or else the given one. */
    private CompletableFuture<Integer> shardOf(String id, int otherwise) {
        return engine.askEach(admin -> admin.jobs().find(id) != null)
                .thenApply(found -> found.contains(true) ? found.indexOf(true) : otherwise);
    }

    private CompletableFuture<Reply> answer(ApiCall call, BiFunction<AdminApi, BulkJob, BulkJob> change) {
        return shardOf(call.path("id"), Shards.METADATA)
                .thenCompose(shard -> engine.ask(shard, admin -> change.apply(admin, jobOf(call, admin))))
                .thenApply(job -> Reply.json(json(job)));
    }

    /** Repeating a request whose job has failed must not look like success. */
    private static Optional<Refusal> failureOf(BulkJob job) {
        return job.phase() == BulkJob.Phase.FAILED
                ? Optional.of(Refusal.preconditionFailed(
                        "the job of this Idempotency-Key has failed, and another try needs a new key: " + job.error()))
                : Optional.empty();
    }

    private CompletableFuture<Reply> confirm(ApiCall call) {
        String id = call.path("id");
        Function<AdminApi, Boolean> confirm = admin -> {
            BulkJob job = jobOf(call, admin);
            if (!isOwn(call, job)) {
                throw ReplyCode.ACCESS_REFUSED.because("only the user who made a dry run can confirm it");
            }
            return admin.jobs().confirm(job);
        };
        return shardOf(id, Shards.METADATA)
                .thenCompose(shard -> engine.ask(shard, confirm)
                        .thenCompose(started ->
                                started ? run(call, shard, id) : replyWithJob(call, shard, id, Optional.empty())));
    }

    private CompletableFuture<Reply> run(ApiCall call, int shard, String id) {
        BulkJobRunner jobs = engine.context().history().jobs();
        return jobs.run(shard, id)
                .completeOnTimeout(Optional.empty(), WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .thenCompose(refusal -> replyWithJob(call, shard, id, refusal));
    }

    /** If the job was refused before it changed anything, the request fails with that refusal. */
    private CompletableFuture<Reply> replyWithJob(ApiCall call, int shard, String id, Optional<Refusal> refusal) {
        return engine.ask(shard, admin -> visibleJob(call, admin, id)).thenApply(job -> {
            if (refusal.isPresent() && job.counts().done() == 0) {
                throw refusal.get();
            }
            return job.phase().isActive()
                    ? Reply.json(202, json(job)).withHeader("Location", "/api/jobs/" + id)
                    : Reply.json(json(job));
        });
    }

    private static BulkJob jobOf(ApiCall call, AdminApi admin) {
        return visibleJob(call, admin, call.path("id"));
    }

    private static BulkJob visibleJob(ApiCall call, AdminApi admin, String id) {
        BulkJob job = admin.jobs().find(id);
        if (job == null || !(isOwn(call, job) || call.caller().is(AccessLevel.ADMINISTRATOR))) {
            throw ReplyCode.NOT_FOUND.because(
                    "no such job; a dry run is kept for %d minutes, and only the latest %d jobs are"
                            .formatted(
                                    TimeUnit.MILLISECONDS.toMinutes(BulkJobAdmin.CONFIRMABLE_MILLIS),
                                    BulkJobAdmin.MAX_STORED));
        }
        return job;
    }

    private static boolean isOwn(ApiCall call, BulkJob job) {
        return job.spec().by().user().equals(call.caller().name());
    }

    private static ObjectNode json(BulkJob job) {
        BulkJobProgress counts = job.counts();
        ObjectNode json = Json.object()
                .put("id", job.id())
                .put("action", job.spec().action())
                .put("dry_run", job.dryRun())
                .put("state", stateOf(job))
                .put("count", counts.found())
                .put("done", counts.done())
                .put("skipped", counts.skippedTotal())
                .put("error", job.error().isEmpty() ? null : job.error());
        counts.skipped().forEach(json.putObject("skipped_because")::put);
        counts.groups().forEach(json.putObject("groups")::put);
        return json;
    }

    private static String stateOf(BulkJob job) {
        return switch (job.phase()) {
            case COUNTING, RUNNING -> "running";
            case COUNTED, DONE -> "done";
            case FAILED -> "failed";
            case STOPPED -> "stopped";
        };
    }
}
