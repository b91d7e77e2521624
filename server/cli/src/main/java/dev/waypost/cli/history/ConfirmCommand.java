package dev.waypost.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.api.RemoteCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Acts on exactly the messages that a dry run counted. Repeating it does nothing twice.")
public final class ConfirmCommand extends RemoteCommand {
    @Parameters(paramLabel = "JOB", description = "The id that --dry-run gave.")
    private String id = "";

    @Override
    public void run() {
        JsonNode job = new JobClient(api(), terminal).confirm(id);
        printResult(job, JobReport.summary(job));
        JobClient.requireSuccess(job);
    }
}
