package dev.waypost.cli.queue;

import static dev.waypost.cli.terminal.Json.duration;
import static dev.waypost.cli.terminal.Json.field;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.terminal.Table;
import dev.waypost.cli.terminal.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the API's responses about queues into tables. */
final class QueueTables {
    private static final List<String> COUNTS =
            List.of("ready", "unacknowledged", "delayed", "retrying", "blocked", "dead");

    private QueueTables() {}

    static Table overview(JsonNode queues) {
        Table table =
                new Table("NAME", "READY", "UNACKED", "DELAYED", "RETRYING", "BLOCKED", "DEAD", "CONSUMERS", "OLDEST");
        for (JsonNode queue : queues) {
            List<Object> row = new ArrayList<>(List.of(field(queue, "name")));
            COUNTS.forEach(count -> row.add(queue.path("messages_" + count).asLong()));
            row.add(queue.path("consumers").asLong());
            row.add(duration(queue, "oldest_message_age_ms"));
            table.row(row.toArray());
        }
        return table;
    }

    static Table details(JsonNode queue) {
        Table table = new Table().pair("queue", field(queue, "name")).pair("virtual host", field(queue, "vhost"));
        table.pair(
                "features",
                Stream.of("durable", "exclusive", "auto_delete")
                        .filter(feature -> queue.path(feature).asBoolean())
                        .collect(Collectors.joining(", ")));
        table.pair("arguments", field(queue, "arguments"));
        table.pair("policy", (field(queue, "policy") + " " + field(queue, "effective_policy_definition")).strip());
        COUNTS.forEach(
                count -> table.pair(count, queue.path("messages_" + count).asLong()));
        table.pair("oldest", duration(queue, "oldest_message_age_ms"));
        JsonNode dead = queue.path("dead_queue");
        if (dead.isObject()) {
            table.pair("dead letters", Words.number(dead.path("messages").asLong()) + " in " + field(dead, "name"));
        }
        return table.pair("consumers", queue.path("consumers").asLong());
    }

    static Table consumers(JsonNode consumers) {
        Table table = new Table("CONSUMER", "USER", "CONNECTION", "PREFETCH", "UNACKED");
        consumers.forEach(consumer -> table.row(
                field(consumer, "consumer_tag"),
                field(consumer.path("channel_details"), "user"),
                field(consumer.path("channel_details"), "connection_name"),
                consumer.path("prefetch_count").asLong(),
                consumer.path("messages_unacknowledged").asLong()));
        return table;
    }

    static Table holders(JsonNode holders) {
        Table table = new Table("ALSO HELD BY", "USER", "CONNECTION", "CLIENT", "UNACKED");
        holders.forEach(holder -> table.row(
                field(holder, "kind").replace('_', ' '),
                field(holder.path("channel_details"), "user"),
                field(holder.path("channel_details"), "connection_name"),
                field(holder.path("channel_details"), "user_provided_name"),
                holder.path("messages_unacknowledged").asLong()));
        return table;
    }

    static Table letters(JsonNode letters) {
        Table table = new Table("REF", "DIED", "DIED IN", "ID", "KEY", "ERROR");
        letters.forEach(letter -> table.row(
                field(letter, "letter"),
                field(letter, "died_at"),
                field(letter, "died_in"),
                field(letter, "message_id"),
                field(letter, "order_key"),
                field(letter, "error").lines().findFirst().orElse("")));
        return table;
    }

    static Table stuckKeys(JsonNode keys) {
        Table table = new Table("STUCK KEY", "WAITING", "SINCE", "HOLDER");
        keys.forEach(key ->
                table.row(field(key, "key"), key.path("waiting").asLong(), field(key, "since"), field(key, "holder")));
        return table;
    }

    static Table deadLetters(JsonNode groups) {
        Table table = new Table("COUNT", "DIED IN", "REASON", "LATEST", "EXAMPLE", "ERROR");
        groups.forEach(group -> table.row(
                group.path("count").asLong(),
                field(group, "died_in"),
                field(group, "reason"),
                field(group, "last_at"),
                field(group, "example"),
                field(group, "error")));
        return table;
    }
}
