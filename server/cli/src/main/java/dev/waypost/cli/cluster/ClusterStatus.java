package dev.waypost.cli.cluster;

import static dev.waypost.cli.terminal.JsonTrees.field;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.TextTable;
import java.util.Optional;

/** The answer to {@code GET /api/cluster}. */
record ClusterStatus(JsonNode json) {
    String leader() {
        return field(json, "leader");
    }

    Optional<JsonNode> node(String name) {
        return json.path("nodes")
                .valueStream()
                .filter(node -> field(node, "name").equals(name))
                .findFirst();
    }

    ClusterStatus without(String name) {
        ObjectNode rest = json.deepCopy();
        rest.withArrayProperty("nodes").removeIf(node -> field(node, "name").equals(name));
        return new ClusterStatus(rest);
    }

    boolean votes(String name) {
        return node(name)
                .filter(node -> field(node, "role").matches("leader|follower"))
                .isPresent();
    }

    TextTable table() {
        TextTable table = new TextTable("NODE", "ROLE", "ADDRESS", "LAG", "MAX LEVEL", "DISK FREE");
        for (JsonNode node : json.path("nodes")) {
            table.row(
                    field(node, "name"),
                    field(node, "role"),
                    field(node, "address"),
                    node.path("lag").asLong(),
                    field(node, "max_feature_level"),
                    node.has("disk_free")
                            ? DisplayFormat.size(node.get("disk_free").asLong())
                            : "");
        }
        return table;
    }

    int shardCount() {
        return json.path("shards").size();
    }

    TextTable shardTable() {
        TextTable table = new TextTable("SHARD", "LEADER", "QUEUES", "MESSAGES", "IN/S", "JOURNAL");
        for (JsonNode shard : json.path("shards")) {
            table.row(
                    field(shard, "id"),
                    field(shard, "leader"),
                    shard.path("queues").asLong(),
                    shard.path("messages").asLong(),
                    Math.round(shard.path("publish_rate").asDouble()),
                    DisplayFormat.size(shard.path("journal_bytes").asLong()));
        }
        return table;
    }

    TextTable moveTable() {
        TextTable table = new TextTable("MOVING QUEUE", "VHOST", "FROM", "TO", "PHASE", "COPIED", "MESSAGES");
        for (JsonNode move : json.path("moves")) {
            table.row(
                    field(move, "name"),
                    field(move, "vhost"),
                    field(move, "from"),
                    field(move, "to"),
                    field(move, "phase"),
                    move.hasNonNull("copied")
                            ? DisplayFormat.number(move.get("copied").asLong())
                            : "",
                    move.path("messages").asLong());
        }
        return table;
    }

    int featureLevel() {
        return json.path("feature_level").asInt();
    }
}
