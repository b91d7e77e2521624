package dev.waypost.http.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.bulk.BulkJob;
import dev.waypost.engine.bulk.BulkJobs;
import dev.waypost.engine.bulk.JobCounts;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.history.job.Action;
import dev.waypost.history.job.Jobs;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Starts, confirms, shows and stops the jobs of bulk actions. */
final class JobRoutes {
    /** The reply waits this long for the job's outcome, so that a short job needs no polling. */
    private static final long WAIT_MILLIS = 2000;

    private static final String JOB = "/api/jobs/{id}";

    private final Desk desk;
    private final Jobs jobs;

    JobRoutes(Desk desk) {
        this.desk = desk;
        this.jobs = desk.backstage().history().jobs();
    }

    List<Route> routes() {
        return List.of(
                Route.get(JOB, Access.MANAGEMENT, "The progress of a bulk action")
                        .to(call -> desk.ask(office -> jobOf(call, office)).thenApply(job -> Reply.json(json(job)))),
                Route.post(
                                JOB + "/confirm",
                                Access.MANAGEMENT,
                                "Acts on exactly the messages that a dry run counted. Repeating it does nothing twice")
                        .to(this::confirm),
                Route.delete(JOB, Access.MANAGEMENT, "Stops a bulk action. What it has done stays done")
                        .to(call -> desk.ask(office -> office.jobs().stop(jobOf(call, office)))
                                .thenApply(job -> Reply.json(json(job)))));
    }

    CompletableFuture<Reply> start(Call call, Action<?> action, boolean dryRun) {
        Party by = call.party();
        String host = call.virtualHost();
        String key = call.headers().getOrDefault("Idempotency-Key", "");
        String id = key.isBlank() ? UUID.randomUUID().toString() : Jobs.idFor(key, by, host, action, dryRun);
        return desk.ask(office -> {
                    Optional<BulkJob> earlier =
                            Optional.ofNullable(office.jobs().find(id));
                    if (earlier.isEmpty()) {
                        Jobs.create(office, id, by, host, action, dryRun);
                    }
                    return earlier;
                })
                .thenCompose(earlier -> {
                    call.audit("job " + id + " " + call.json().raw());
                    return earlier.isEmpty() ? run(call, id) : answer(call, id, failureOf(earlier.get()));
                });
    }

    /** Repeating a request whose job has failed must not look like success. */
    private static Optional<Refusal> failureOf(BulkJob job) {
        return job.phase() == BulkJob.Phase.FAILED
                ? Optional.of(Refusal.preconditionFailed(
                        "the job of this Idempotency-Key has failed, and another try needs a new key: " + job.error()))
                : Optional.empty();
    }

    private CompletableFuture<Reply> confirm(Call call) {
        String id = call.path("id");
        return desk.ask(office -> {
                    BulkJob job = jobOf(call, office);
                    if (!isOwn(call, job)) {
                        throw ReplyCode.ACCESS_REFUSED.because("only the user who made a dry run can confirm it");
                    }
                    return office.jobs().confirm(job);
                })
                .thenCompose(started -> started ? run(call, id) : answer(call, id, Optional.empty()));
    }

    private CompletableFuture<Reply> run(Call call, String id) {
        return jobs.run(id)
                .completeOnTimeout(Optional.empty(), WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .thenCompose(refusal -> answer(call, id, refusal));
    }

    /** If the job was refused before it changed anything, the request fails with that refusal. */
    private CompletableFuture<Reply> answer(Call call, String id, Optional<Refusal> refusal) {
        return desk.ask(office -> visible(call, office, id)).thenApply(job -> {
            if (refusal.isPresent() && job.counts().done() == 0) {
                throw refusal.get();
            }
            return job.phase().isActive()
                    ? Reply.json(202, json(job)).withHeader("Location", "/api/jobs/" + id)
                    : Reply.json(json(job));
        });
    }

    private static BulkJob jobOf(Call call, Office office) {
        return visible(call, office, call.path("id"));
    }

    private static BulkJob visible(Call call, Office office, String id) {
        BulkJob job = office.jobs().find(id);
        if (job == null || !(isOwn(call, job) || call.caller().is(Access.ADMINISTRATOR))) {
            throw ReplyCode.NOT_FOUND.because(
                    "no such job; a dry run is kept for %d minutes, and only the latest %d jobs are"
                            .formatted(
                                    TimeUnit.MILLISECONDS.toMinutes(BulkJobs.CONFIRMABLE_MILLIS),
                                    BulkJobs.MAX_REMEMBERED));
        }
        return job;
    }

    private static boolean isOwn(Call call, BulkJob job) {
        return job.order().by().user().equals(call.caller().name());
    }

    private static ObjectNode json(BulkJob job) {
        JobCounts counts = job.counts();
        ObjectNode json = Json.object()
                .put("id", job.id())
                .put("action", job.order().action())
                .put("dry_run", job.dryRun())
                .put("state", stateOf(job))
                .put("count", counts.found())
                .put("done", counts.done())
                .put("skipped", counts.skippedInAll())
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
