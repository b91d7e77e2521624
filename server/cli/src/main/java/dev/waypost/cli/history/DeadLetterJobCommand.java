package dev.waypost.cli.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.JsonTrees;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that run a bulk job on the dead letters in a queue. */
public abstract class DeadLetterJobCommand extends JobCommand {
    @Parameters(
            index = "0",
            paramLabel = "QUEUE",
            description = "The queue that holds them. If it holds none, redrive takes QUEUE.dead.")
    private String queue = "";

    @Parameters(index = "1..*", paramLabel = "REF", description = "Only these.")
    private List<String> refs = new ArrayList<>();

    @Option(names = "--died-in", paramLabel = "QUEUE", order = 1, description = "Only those that died in this queue.")
    private @Nullable String diedIn;

    @Option(
            names = "--reason",
            paramLabel = "REASON",
            order = 2,
            description = "Only those with this reason, as 'waypost queues dead' shows it.")
    private @Nullable String reason;

    @Option(
            names = "--error",
            paramLabel = "TEXT",
            order = 3,
            description = "Only those with this error, or in this group of 'waypost queues dead'.")
    private @Nullable String error;

    @Option(names = "--all", order = 4, description = "Every dead letter. Discard needs it, or else a choice.")
    private boolean all;

    @Override
    public void run() {
        ObjectNode request =
                JsonTrees.object().put("died_in", diedIn).put("reason", reason).put("error", error);
        request.removeNulls();
        if (!refs.isEmpty()) {
            request.set("refs", JsonTrees.of(refs));
        }
        if (all && !request.isEmpty()) {
            throw CommandFailure.usage("--all cannot go with a choice of dead letters");
        }
        if (all) {
            request.put("all", true);
        } else if (request.isEmpty() && this instanceof Discard && !dryRun.isOn()) {
            throw CommandFailure.usage("choose the dead letters by REF, --died-in, --reason or --error, or give --all");
        }
        runJob(ApiRoute.of("queues/{}/{}/" + action(), vhost, queue), request);
    }

    @Command(description = "Sends dead letters back to the queues that they died in.")
    public static final class Redrive extends DeadLetterJobCommand {}

    @Command(description = "Drops dead letters.")
    public static final class Discard extends DeadLetterJobCommand {}
}
