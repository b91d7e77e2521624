package dev.waypost.cli.history;

import static dev.waypost.cli.terminal.JsonTrees.field;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.ApiClient;
import dev.waypost.cli.api.ApiRefusal;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.ProgressLine;
import dev.waypost.cli.terminal.Terminal;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Starts bulk jobs in the broker and polls them until they end. Ctrl-C stops the job. */
record JobClient(ApiClient api, Terminal terminal) {
    private static final long POLL_MILLIS = 250;

    JsonNode dryRun(ApiRoute route, ObjectNode request) {
        return follow(api.post(route, request.put("dry_run", true)));
    }

    JsonNode confirm(String id) {
        try {
            return follow(api.post(ApiRoute.of("jobs/{}/confirm", id), JsonTrees.object()));
        } catch (CommandFailure failed) {
            if (failed instanceof ApiRefusal refused && !refused.isUnavailable()) {
                throw failed;
            }
            throw new CommandFailure(
                    failed.status(),
                    "%s. The job may be going on: 'waypost confirm %s' sees it through, and does nothing twice"
                            .formatted(failed.getMessage(), id));
        }
    }

    /** Throws if the job failed, was stopped, found a dead letter's queue deleted, or skipped every message. */
    static void requireSuccess(JsonNode job) {
        if (!field(job, "state").equals("done")) {
            throw CommandFailure.of(
                    job.hasNonNull("error") ? "the job failed: " + field(job, "error") : "the job was stopped");
        }
        if (job.path("skipped_because").has("queue_deleted")) {
            throw CommandFailure.of(
                    "dead letters cannot go back to a deleted queue; create it, or resend them to another");
        }
        if (JobReport.affected(job) == 0 && job.path("skipped").asLong() > 0) {
            throw CommandFailure.of("every message was skipped");
        }
    }

    private JsonNode follow(JsonNode started) {
        if (!isRunning(started)) {
            return started;
        }
        ApiRoute route = ApiRoute.of("jobs/{}", field(started, "id"));
        Thread stopper = new Thread(() -> stop(route));
        Runtime.getRuntime().addShutdownHook(stopper);
        try (ProgressLine progress = terminal.progress()) {
            while (true) {
                JsonNode job = api.get(route);
                if (!isRunning(job)) {
                    return job;
                }
                progress.update(() -> JobReport.progress(job));
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
            }
        } finally {
            removeShutdownHook(stopper);
        }
    }

    private void stop(ApiRoute route) {
        try {
            terminal.printNote("Stopped the job. " + JobReport.summary(api.delete(route)));
        } catch (CommandFailure failed) {
            terminal.printNote("waypost: the job may still be running: " + failed.getMessage());
        }
    }

    private static void removeShutdownHook(Thread stopper) {
        try {
            Runtime.getRuntime().removeShutdownHook(stopper);
        } catch (IllegalStateException exiting) {
            // The hook is stopping the job and prints the outcome. The JVM exits when it is done.
            while (true) {
                LockSupport.park();
            }
        }
    }

    private static boolean isRunning(JsonNode job) {
        return field(job, "state").equals("running");
    }
}
