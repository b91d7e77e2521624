package dev.waypost.cli.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.Route;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Json;
import dev.waypost.cli.terminal.Terminal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that run a bulk job on messages that are named by their refs or chosen by a filter. */
public abstract class MessageJob extends JobCommand {
    @Parameters(paramLabel = "REF", description = "The messages, as search names them. Or choose them by the options.")
    private List<String> refs = new ArrayList<>();

    @Mixin
    private final Filter filter = new Filter();

    @Option(names = "--all", order = 20, description = "Choose every message.")
    private boolean all;

    MessageJob(Terminal terminal, String action) {
        super(terminal, action);
    }

    @Override
    public void run() {
        runJob(Route.of("messages/{}/" + action(), vhost), request());
    }

    ObjectNode request() {
        Map<String, String> parameters = filter.parameters();
        if (Stream.of(!refs.isEmpty(), !parameters.isEmpty(), all)
                        .filter(given -> given)
                        .count()
                != 1) {
            throw Failure.usage(
                    "choose the messages in one way: by REF, by options such as --id and --from, or with --all");
        }
        if (all) {
            parameters.put("from", Instant.EPOCH.toString());
        }
        return refs.isEmpty()
                ? Json.object().set("filter", Json.of(parameters))
                : Json.object().set("refs", Json.of(refs));
    }

    /** {@code waypost resend}. */
    @Command(description = "Puts copies of messages from the history into a queue.")
    public static final class Resend extends MessageJob {
        @Option(
                names = "--into",
                paramLabel = "QUEUE",
                required = true,
                order = 1,
                description = "The queue that gets them. Required.")
        private String target = "";

        public Resend(Terminal terminal) {
            super(terminal, "resend");
        }

        @Override
        ObjectNode request() {
            return super.request().put("queue", target);
        }
    }

    /** {@code waypost cancel}. */
    @Command(description = "Drops delayed messages before they are due.")
    public static final class Cancel extends MessageJob {
        public Cancel(Terminal terminal) {
            super(terminal, "cancel");
        }
    }

    /** {@code waypost release}. */
    @Command(description = "Delivers delayed messages now.")
    public static final class Release extends MessageJob {
        public Release(Terminal terminal) {
            super(terminal, "release");
        }
    }
}
