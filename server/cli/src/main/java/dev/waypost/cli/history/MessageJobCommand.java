package dev.waypost.cli.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.JsonTrees;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that run a bulk job on messages that are named by their refs or chosen by a filter. */
public abstract class MessageJobCommand extends JobCommand {
    @Parameters(paramLabel = "REF", description = "The messages, as search names them. Or choose them by the options.")
    private List<String> refs = new ArrayList<>();

    @Mixin
    private final FilterOptions filter = new FilterOptions();

    @Option(names = "--all", order = 20, description = "Choose every message.")
    private boolean all;

    @Override
    public void run() {
        runJob(ApiRoute.of("messages/{}/" + action(), vhost), request());
    }

    ObjectNode request() {
        Map<String, String> parameters = filter.parameters();
        if (Collections.frequency(List.of(!refs.isEmpty(), !parameters.isEmpty(), all), true) != 1) {
            throw CommandFailure.usage(
                    "choose the messages in one way: by REF, by options such as --id and --from, or with --all");
        }
        if (all) {
            parameters.put("from", Instant.EPOCH.toString());
        }
        return refs.isEmpty()
                ? JsonTrees.object().set("filter", JsonTrees.of(parameters))
                : JsonTrees.object().set("refs", JsonTrees.of(refs));
    }

    @Command(description = "Puts copies of messages from the history into a queue.")
    public static final class Resend extends MessageJobCommand {
        @Option(
                names = "--into",
                paramLabel = "QUEUE",
                required = true,
                order = 1,
                description = "The queue that gets them. Required.")
        private String target = "";

        @Override
        ObjectNode request() {
            return super.request().put("queue", target);
        }
    }

    @Command(description = "Drops delayed messages before they are due.")
    public static final class Cancel extends MessageJobCommand {}

    @Command(description = "Delivers delayed messages now.")
    public static final class Release extends MessageJobCommand {}
}
