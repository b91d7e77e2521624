package dev.waypost.cli.queue;

import static dev.waypost.cli.terminal.JsonTrees.duration;
import static dev.waypost.cli.terminal.JsonTrees.field;
import static dev.waypost.cli.terminal.JsonTrees.longField;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the API's responses about queues into tables. */
final class QueueTables {
    private static final List<String> COUNTS =
            List.of("ready", "unacknowledged", "delayed", "retrying", "blocked", "dead");

    private QueueTables() {}

    static TextTable overview(JsonNode queues) {
        TextTable table = new TextTable(
                "NAME", "READY", "UNACKED", "DELAYED", "RETRYING", "BLOCKED", "DEAD", "CONSUMERS", "OLDEST");
        for (JsonNode queue : queues) {
            List<Object> row = new ArrayList<>(List.of(field(queue, "name")));
            COUNTS.forEach(count -> row.add(longField(queue, "messages_" + count)));
            row.add(longField(queue, "consumers"));
            row.add(duration(queue, "oldest_message_age_ms"));
            table.row(row.toArray());
        }
        return table;
    }

    static TextTable details(JsonNode queue) {
        TextTable table =
                new TextTable().pair("queue", field(queue, "name")).pair("virtual host", field(queue, "vhost"));
        table.pair(
                "features",
                Stream.of("durable", "exclusive", "auto_delete")
                        .filter(feature -> queue.path(feature).asBoolean())
                        .collect(Collectors.joining(", ")));
        table.pair("shard", field(queue, "shard"));
        if (queue.path("move").isObject()) {
            table.pair("moving", QueueMoves.describe(queue));
        }
        table.pair("arguments", field(queue, "arguments"));
        table.pair("policy", (field(queue, "policy") + " " + field(queue, "effective_policy_definition")).strip());
        COUNTS.forEach(count -> table.pair(count, longField(queue, "messages_" + count)));
        table.pair("oldest", duration(queue, "oldest_message_age_ms"));
        JsonNode dead = queue.path("dead_queue");
        if (dead.isObject()) {
            table.pair(
                    "dead letters", DisplayFormat.number(longField(dead, "messages")) + " in " + field(dead, "name"));
        }
        return table.pair("consumers", longField(queue, "consumers"));
    }

    static TextTable consumers(JsonNode consumers) {
        TextTable table = new TextTable("CONSUMER", "USER", "CONNECTION", "PREFETCH", "UNACKED");
        consumers.forEach(consumer -> table.row(
                field(consumer, "consumer_tag"),
                field(consumer.path("channel_details"), "user"),
                field(consumer.path("channel_details"), "connection_name"),
                longField(consumer, "prefetch_count"),
                longField(consumer, "messages_unacknowledged")));
        return table;
    }

    static TextTable holders(JsonNode holders) {
        TextTable table = new TextTable("ALSO HELD BY", "USER", "CONNECTION", "CLIENT", "UNACKED");
        holders.forEach(holder -> table.row(
                field(holder, "kind").replace('_', ' '),
                field(holder.path("channel_details"), "user"),
                field(holder.path("channel_details"), "connection_name"),
                field(holder.path("channel_details"), "user_provided_name"),
                longField(holder, "messages_unacknowledged")));
        return table;
    }

    static TextTable letters(JsonNode letters) {
        TextTable table = new TextTable("REF", "DIED", "DIED IN", "ID", "KEY", "ERROR");
        letters.forEach(letter -> table.row(
                field(letter, "letter"),
                field(letter, "died_at"),
                field(letter, "died_in"),
                field(letter, "message_id"),
                field(letter, "order_key"),
                field(letter, "error").lines().findFirst().orElse("")));
        return table;
    }

    static TextTable stuckKeys(JsonNode keys) {
        TextTable table = new TextTable("STUCK KEY", "WAITING", "SINCE", "HOLDER");
        keys.forEach(key ->
                table.row(field(key, "key"), longField(key, "waiting"), field(key, "since"), field(key, "holder")));
        return table;
    }

    static TextTable deadLetters(JsonNode groups) {
        TextTable table = new TextTable("COUNT", "DIED IN", "REASON", "LATEST", "EXAMPLE", "ERROR");
        groups.forEach(group -> table.row(
                longField(group, "count"),
                field(group, "died_in"),
                field(group, "reason"),
                field(group, "last_at"),
                field(group, "example"),
                field(group, "error")));
        return table;
    }
}
