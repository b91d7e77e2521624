package dev.waypost.cli.queue;

import static dev.waypost.cli.terminal.JsonTrees.field;
import static dev.waypost.cli.terminal.JsonTrees.longField;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.api.ApiClient;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.ProgressLine;
import dev.waypost.cli.terminal.Terminal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Moves queues to other shards, and shows the progress. The broker goes on if the command is interrupted. */
public record QueueMoves(ApiClient api, Terminal terminal) {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /** Returns the names of the queues that have moved, once that shard serves them. */
    public List<String> move(String vhost, String name, int shard) {
        List<String> names = begin(vhost, name, shard);
        try (ProgressLine progress = terminal.progress()) {
            names.forEach(each -> await(ApiRoute.of("queues/{}/{}", vhost, each), progress));
        }
        return names;
    }

    List<String> begin(String vhost, String name, int shard) {
        return api.post(
                        ApiRoute.of("queues/{}/{}/move", vhost, name),
                        JsonTrees.object().put("shard", shard))
                .path("queues")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    /** Such as "to shard 2: copying, 10 of 500 messages"; empty for a queue that is not moving. */
    static String describe(JsonNode queue) {
        JsonNode move = queue.path("move");
        return switch (field(move, "phase")) {
            case "" -> "";
            case "settling" ->
                "from shard %s, which still has deliveries that are not acked".formatted(field(move, "from"));
            case "waiting" -> "to shard %s, after another move".formatted(field(move, "to"));
            default ->
                "to shard %s, which has %s of %s"
                        .formatted(
                                field(move, "to"),
                                DisplayFormat.number(longField(move, "copied")),
                                DisplayFormat.count(longField(queue, "messages"), "message"));
        };
    }

    private void await(ApiRoute route, ProgressLine progress) {
        while (true) {
            JsonNode queue = api.get(route);
            if (field(queue.path("move"), "phase").matches("|settling")) {
                return;
            }
            progress.update(() -> "Queue '%s' is moving %s".formatted(field(queue, "name"), describe(queue)));
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }
}
