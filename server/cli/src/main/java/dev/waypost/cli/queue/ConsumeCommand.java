package dev.waypost.cli.queue;

import static dev.waypost.cli.terminal.JsonTrees.field;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.VirtualHostCommand;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Takes messages from a queue, prints them, and then acks them.",
            "It goes on until Ctrl-C by default. To look without taking, use search."
        })
public final class ConsumeCommand extends VirtualHostCommand {
    private static final int MAX_BATCH = 100;
    private static final Duration MAX_POLL = Duration.ofSeconds(30);

    @Parameters(paramLabel = "QUEUE")
    private String queue = "";

    @Option(names = "--count", paramLabel = "N", order = 1, description = "Stop after this many.")
    private long count = Long.MAX_VALUE;

    @Option(
            names = "--wait",
            paramLabel = "TIME",
            order = 2,
            description = "Stop once nothing has come for this long, such as 1s.")
    private Duration wait = Duration.ofMillis(Long.MAX_VALUE);

    @Option(names = "--raw", order = 3, description = "Print each body byte for byte, with nothing between them.")
    private boolean raw;

    @Override
    public void run() {
        if (raw && json) {
            throw CommandFailure.usage("give either --raw or --json");
        }
        // Batches start small, since each message that is taken and cannot be printed counts as failed.
        for (long taken = 0; taken < count; ) {
            JsonNode messages = pull(Math.min(Math.min(taken + 1, MAX_BATCH), count - taken));
            if (messages.isEmpty()) {
                return;
            }
            printAndSettle(messages);
            taken += messages.size();
        }
    }

    /** Returns no messages once {@code --wait} has passed. */
    private JsonNode pull(long max) {
        for (long leftMillis = wait.toMillis(); ; ) {
            long pollMillis = Math.min(leftMillis, MAX_POLL.toMillis());
            JsonNode messages = api().post(route("pull").with("max", max).with("wait", pollMillis), JsonTrees.object())
                    .path("messages");
            leftMillis -= pollMillis;
            if (!messages.isEmpty() || leftMillis == 0) {
                return messages;
            }
        }
    }

    private void printAndSettle(JsonNode messages) {
        List<String> receipts =
                messages.valueStream().map(message -> field(message, "receipt")).toList();
        int printed = 0;
        try {
            for (; printed < messages.size(); printed++) {
                print((ObjectNode) messages.get(printed));
            }
        } finally {
            settle("ack", receipts.subList(0, printed), JsonTrees.object());
            settle(
                    "nack",
                    receipts.subList(printed, receipts.size()),
                    JsonTrees.object().put("delay_ms", 0).put("error", "waypost consume could not write it out"));
        }
    }

    private void print(ObjectNode message) {
        String body = field(message, "body");
        boolean isText = field(message, "body_encoding").equals("string");
        if (raw) {
            terminal.write(isText ? body.getBytes(UTF_8) : Base64.getDecoder().decode(body));
        } else {
            printResult(
                    message.remove(List.of("receipt", "lease_ends_at")),
                    () -> terminal.printBlock(isText ? body : "base64:" + body));
        }
    }

    private void settle(String action, List<String> receipts, ObjectNode request) {
        if (!receipts.isEmpty()) {
            JsonNode stale = api().post(route(action), request.set("receipts", JsonTrees.of(receipts)))
                    .path("stale");
            if (!stale.isEmpty()) {
                terminal.printNote("The output was so slow that " + DisplayFormat.count(stale.size(), "message")
                        + " went back to the queue.");
            }
        }
    }

    private ApiRoute route(String action) {
        return ApiRoute.of("gateway/{}/queues/{}/" + action, vhost, queue);
    }
}
