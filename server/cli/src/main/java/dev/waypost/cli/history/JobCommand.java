package dev.waypost.cli.history;

import static dev.waypost.cli.terminal.JsonTrees.field;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.VirtualHostCommand;
import dev.waypost.cli.terminal.DryRun;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that runs a bulk job. It begins with a dry run, so that the job has an id before it changes anything. */
abstract class JobCommand extends VirtualHostCommand {
    @Mixin
    final DryRun dryRun = new DryRun();

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    /** The API names each action as its command is named. */
    final String action() {
        return spec.name();
    }

    final void runJob(ApiRoute route, ObjectNode request) {
        JobClient client = new JobClient(api(), terminal);
        JsonNode job = client.dryRun(route, request);
        boolean isCounted = field(job, "state").equals("done");
        if (isCounted && !dryRun.isOn()) {
            job = client.confirm(field(job, "id"));
        }
        printResult(job, JobReport.summary(job));
        JobClient.requireSuccess(job);
        if (dryRun.isOn() && JobReport.affected(job) > 0) {
            terminal.printNote("To %s exactly these: waypost confirm %s".formatted(action(), field(job, "id")));
        }
    }
}
