package dev.waypost.cli.history;

import static dev.waypost.cli.terminal.Json.field;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.HostCommand;
import dev.waypost.cli.api.Route;
import dev.waypost.cli.terminal.DryRun;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Progress;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.Words;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Mixin;

/** A command that starts a job in the broker and follows it to its end. Ctrl-C stops the job. */
abstract class JobCommand extends HostCommand {
    private static final long POLL_MILLIS = 250;

    @Mixin
    private final DryRun dryRun = new DryRun();

    private final String action;
    private final String past;
    private final String noun;

    JobCommand(Terminal terminal, String action, String past, String noun) {
        super(terminal);
        this.action = action;
        this.past = past;
        this.noun = noun;
    }

    final String action() {
        return action;
    }

    final boolean isDryRun() {
        return dryRun.isOn();
    }

    final void runJob(Route route, ObjectNode request) {
        JsonNode job = api().post(route, request.put("dry_run", dryRun.isOn()));
        if (isRunning(job)) {
            job = follow(Route.of("jobs/{}", field(job, "id")));
        }
        answer(job, summary(job));
        if (!field(job, "state").equals("done")) {
            throw Failure.of(
                    job.hasNonNull("error") ? "the job failed: " + field(job, "error") : "the job was stopped");
        }
    }

    private JsonNode follow(Route route) {
        Thread stopper = new Thread(() -> stop(route));
        Runtime.getRuntime().addShutdownHook(stopper);
        try (Progress progress = terminal.progress()) {
            while (true) {
                JsonNode job = api().get(route);
                if (!isRunning(job)) {
                    return job;
                }
                progress.update(() -> "Found %s so far, and done %s"
                        .formatted(
                                Words.count(job.path("count").asLong(), noun),
                                Words.number(job.path("done").asLong())));
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
            }
        } finally {
            forget(stopper);
        }
    }

    private void stop(Route route) {
        try {
            terminal.note("Stopped the job. " + summary(api().delete(route)));
        } catch (Failure failed) {
            terminal.note("waypost: the job may still be running: " + failed.getMessage());
        }
    }

    private static void forget(Thread stopper) {
        try {
            Runtime.getRuntime().removeShutdownHook(stopper);
        } catch (IllegalStateException exiting) {
            // The stopper is at work, and has the last word. The JVM ends when it has.
            while (true) {
                LockSupport.park();
            }
        }
    }

    private String summary(JsonNode job) {
        long skipped = job.path("skipped").asLong();
        long affected = dryRun.isOn()
                ? job.path("count").asLong() - skipped
                : job.path("done").asLong();
        return dryRun.verb(action, past) + " " + Words.count(affected, noun)
                + (skipped == 0 ? "." : "; skipped " + Words.number(skipped) + ".");
    }

    private static boolean isRunning(JsonNode job) {
        return field(job, "state").equals("running");
    }
}
