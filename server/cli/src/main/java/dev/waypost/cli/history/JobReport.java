package dev.waypost.cli.history;

import static dev.waypost.cli.terminal.JsonTrees.field;
import static dev.waypost.cli.terminal.JsonTrees.longField;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.terminal.DisplayFormat;
import java.util.Map;
import java.util.stream.Collectors;

/** Describes a bulk job's progress and result for people. */
final class JobReport {
    private static final Map<String, Wording> WORDINGS = Map.of(
            "resend", new Wording("Resent", "message"),
            "cancel", new Wording("Cancelled", "delayed message"),
            "release", new Wording("Released", "delayed message"),
            "redrive", new Wording("Redrove", "dead letter"),
            "discard", new Wording("Discarded", "dead letter"));

    private static final Map<String, String> REASONS = Map.of(
            "gone", "no longer there",
            "uncommitted", "not committed",
            "body_withheld", "whose body is not kept for you",
            "delayed", "not due yet",
            "cancelled", "cancelled",
            "duplicate", "dropped as a duplicate",
            "not_delayed", "no longer delayed",
            "queue_deleted", "whose queue is deleted");

    private JobReport() {}

    static String progress(JsonNode job) {
        return "Found %s so far, and done %s"
                .formatted(
                        DisplayFormat.count(
                                longField(job, "count"), wordingOf(job).noun()),
                        DisplayFormat.number(longField(job, "done")));
    }

    static String summary(JsonNode job) {
        Wording wording = wordingOf(job);
        String verb = job.path("dry_run").asBoolean() ? "Would " + field(job, "action") : wording.past();
        String reasons = job.path("skipped_because")
                .propertyStream()
                .map(count -> DisplayFormat.number(count.getValue().asLong()) + " "
                        + REASONS.getOrDefault(count.getKey(), count.getKey()))
                .collect(Collectors.joining(", "));
        return verb + " " + DisplayFormat.count(affected(job), wording.noun())
                + (reasons.isEmpty() ? "" : "; skipped " + reasons) + ".";
    }

    /** How many messages the job has acted on or, for a dry run, would act on. */
    static long affected(JsonNode job) {
        return job.path("dry_run").asBoolean()
                ? longField(job, "count") - longField(job, "skipped")
                : longField(job, "done");
    }

    private static Wording wordingOf(JsonNode job) {
        return WORDINGS.getOrDefault(field(job, "action"), new Wording("Done", "message"));
    }

    private record Wording(String past, String noun) {}
}
