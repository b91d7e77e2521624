package dev.waypost.cli.queue;

import static dev.waypost.cli.terminal.JsonTrees.duration;
import static dev.waypost.cli.terminal.JsonTrees.field;
import static dev.waypost.cli.terminal.JsonTrees.longField;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.VirtualHostCommand;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.DryRun;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.TextTable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Lists, shows, creates, moves, purges and deletes queues.")
public final class QueuesCommand extends VirtualHostCommand {
    @Override
    public void run() {
        list(null, null);
    }

    @Command(description = "Lists the queues with their counts. This is the default.")
    void list(
            @Parameters(paramLabel = "TEXT", arity = "0..1", description = "Only those with this in their name.")
                    @Nullable
                    String text,
            @Option(
                            names = "--sort",
                            paramLabel = "FIELD",
                            description = "Largest first, by a field of --json, such as messages.")
                    @Nullable
                    String sort) {
        ArrayNode queues = api().list(ApiRoute.of("queues/{}", vhost)
                .with("name", text)
                .with("sort", sort == null ? "name" : sort)
                .with("sort_reverse", sort != null && !sort.equals("name")));
        if (sort != null
                && !queues.isEmpty()
                && queues.findPath(sort.replaceFirst(".*\\.", "")).isMissingNode()) {
            throw CommandFailure.usage("queues have no field '" + sort + "' to sort by; --json shows the fields");
        }
        String none =
                text == null ? "No queues in virtual host '" + vhost + "'." : "No queue's name holds '" + text + "'.";
        printResult(queues, QueueTables.overview(queues), none);
    }

    @Command(description = "Shows a queue with its consumers, who else holds its messages, and its stuck keys.")
    void show(@Parameters(paramLabel = "QUEUE") String name) {
        ObjectNode queue = (ObjectNode) api().get(queue(name));
        if (longField(queue, "blocked_keys") > 0) {
            queue.set("stuck_keys", api().get(queue(name, "keys")).path("items"));
        }
        printResult(queue, () -> {
            terminal.print(QueueTables.details(queue));
            printSection(QueueTables.consumers(queue.path("consumer_details")));
            printSection(QueueTables.holders(queue.path("holder_details")));
            printSection(QueueTables.stuckKeys(queue.path("stuck_keys")));
        });
    }

    @Command(description = "Lists the messages that have waited longest.")
    void oldest(@Parameters(paramLabel = "QUEUE") String name, @Mixin Limit limit) {
        ranking(queue(name, "oldest"), limit, "AGE", "age_ms", "The queue is empty.");
    }

    @Command(description = "Lists the messages that took longest from entering to their ack.")
    void slowest(@Parameters(paramLabel = "QUEUE") String name, @Mixin Limit limit) {
        ranking(queue(name, "slowest"), limit, "TOOK", "took_ms", "No message was acked lately.");
    }

    @Command(description = "Groups the dead letters that a queue holds by their error.")
    void dead(@Parameters(paramLabel = "QUEUE") String name) {
        JsonNode dead = api().get(queue(name, "dead"));
        printResult(dead, QueueTables.deadLetters(dead.path("groups")), "The queue holds no dead letters.");
        if (longField(dead, "examined") < longField(dead, "total")) {
            terminal.printNote("These are the first %s of %s."
                    .formatted(field(dead, "examined"), DisplayFormat.count(longField(dead, "total"), "message")));
        }
    }

    @Command(description = "Lists the dead letters that a queue holds, a page at a time.")
    void letters(
            @Parameters(paramLabel = "QUEUE") String name,
            @Option(names = "--error", paramLabel = "TEXT", description = "Only this group of 'waypost queues dead'.")
                    @Nullable
                    String error,
            @Option(names = "--page", paramLabel = "N", defaultValue = "1", description = "Which page. Default: 1")
                    int number,
            @Mixin Limit limit) {
        JsonNode page = api().get(queue(name, "dead/letters")
                .with("error", error)
                .with("page", number)
                .with("page_size", limit.rows));
        printResult(page, QueueTables.letters(page.path("items")), "The queue holds no such dead letters.");
        if (number < longField(page, "page_count")) {
            terminal.printNote("This is page %d of %s; --page %d shows the next."
                    .formatted(number, field(page, "page_count"), number + 1));
        }
    }

    @Command(description = "Creates a durable queue, unless it exists with the same arguments.")
    void create(
            @Parameters(paramLabel = "QUEUE") String name,
            @Option(
                            names = "--argument",
                            paramLabel = "NAME=VALUE",
                            description = "Such as x-delivery-limit=5 or x-message-ttl=60s. Repeatable.")
                    @Nullable
                    Map<String, String> arguments) {
        ObjectNode queue = JsonTrees.object().put("durable", true);
        ObjectNode typed = queue.putObject("arguments");
        if (arguments != null) {
            arguments.forEach((key, value) -> typed.set(key, typed(key, value)));
        }
        api().put(queue(name), queue);
        printResult(queue.put("name", name), "Queue '" + name + "' is ready.");
    }

    @Command(
            description =
                    "Moves a queue to another shard while it is in use, with its dead queue and its x-shard-group.")
    void move(
            @Parameters(paramLabel = "QUEUE") String name,
            @Option(names = "--shard", paramLabel = "N", required = true, description = "Where it is to go.") int shard,
            @Option(names = "--no-wait", description = "Only begin; 'cluster status' shows the progress.")
                    boolean noWait) {
        QueueMoves moves = new QueueMoves(api(), terminal);
        List<String> moved = noWait ? moves.begin(vhost, name, shard) : moves.move(vhost, name, shard);
        ObjectNode result = JsonTrees.object().put("shard", shard);
        moved.forEach(result.putArray("queues")::add);
        printResult(
                result,
                moved.isEmpty()
                        ? "Queue '%s' is on shard %d already.".formatted(name, shard)
                        : "%s '%s' to shard %d."
                                .formatted(noWait ? "Moving" : "Moved", String.join("', '", moved), shard));
    }

    @Command(description = "Drops every message of a queue that is not with a consumer.")
    void purge(@Parameters(paramLabel = "QUEUE") String name, @Mixin DryRun dryRun) {
        JsonNode queue = api().get(queue(name));
        long count = longField(queue, "messages") - longField(queue, "messages_unacknowledged");
        if (!dryRun.isOn()) {
            count = longField(api().delete(queue(name, "contents").with("report", true)), "messages");
        }
        reportDropped(
                queue, count, dryRun, dryRun.verb("purge", "Purged"), "will still arrive; 'waypost cancel' drops them");
    }

    @Command(description = "Deletes an empty queue.")
    void delete(
            @Parameters(paramLabel = "QUEUE") String name,
            @Option(names = "--force", description = "Delete it with its messages.") boolean force,
            @Mixin DryRun dryRun) {
        JsonNode queue = api().get(queue(name));
        long count = longField(queue, "messages");
        long delayed = longField(queue, "messages_delayed");
        if (count + delayed > 0 && !force) {
            throw CommandFailure.of("queue '%s' holds %s%s; --force deletes it all the same"
                    .formatted(
                            name,
                            DisplayFormat.count(count, "message"),
                            delayed == 0 ? "" : " and awaits " + DisplayFormat.count(delayed, "delayed message")));
        }
        if (!dryRun.isOn()) {
            JsonNode dropped = api().delete(
                            queue(name).with("if-at-most", force ? null : 0).with("report", true));
            count = longField(dropped, "messages") + longField(queue, "messages_unacknowledged");
        }
        reportDropped(
                queue,
                count,
                dryRun,
                dryRun.verb("delete", "Deleted"),
                "will go to waypost.unroutable, unless another queue takes them");
    }

    private void reportDropped(JsonNode queue, long count, DryRun dryRun, String verb, String fateOfDelayed) {
        String name = field(queue, "name");
        long delayed = longField(queue, "messages_delayed");
        String remark = delayed == 0
                ? ""
                : " Its delayed messages (%s) %s.".formatted(DisplayFormat.number(delayed), fateOfDelayed);
        printResult(
                JsonTrees.object()
                        .put("name", name)
                        .put("messages", count)
                        .put("messages_delayed", delayed)
                        .put("dry_run", dryRun.isOn()),
                "%s queue '%s', with %s.%s".formatted(verb, name, DisplayFormat.count(count, "message"), remark));
    }

    private void ranking(ApiRoute route, Limit limit, String heading, String measure, String ifEmpty) {
        JsonNode items = api().get(route.with("limit", limit.rows)).path("items");
        TextTable table = new TextTable(heading, "REF", "STATE", "ID", "KEY");
        items.forEach(item -> table.row(
                duration(item, measure),
                // A dead letter's own ref, since the message's ref would also match its dead letters from other queues.
                field(item, item.has("letter") ? "letter" : "ref"),
                field(item, "state"),
                field(item, "message_id"),
                field(item, "order_key")));
        printResult(items, table, ifEmpty);
    }

    private ApiRoute queue(String name) {
        return ApiRoute.of("queues/{}/{}", vhost, name);
    }

    private ApiRoute queue(String name, String part) {
        return ApiRoute.of("queues/{}/{}/" + part, vhost, name);
    }

    /** Sends numbers and booleans as such, so that a client's redeclaration of the queue finds equivalent arguments. */
    private static JsonNode typed(String key, String value) {
        boolean isName = key.startsWith("x-dead-letter-");
        if (!isName && value.matches("-?\\d{1,18}")) {
            return JsonTrees.of(Long.valueOf(value));
        }
        return JsonTrees.of(!isName && value.matches("true|false") ? Boolean.valueOf(value) : value);
    }

    static final class Limit {
        @Option(names = "--limit", paramLabel = "N", description = "How many. Default: 20")
        private int rows = 20;
    }
}
