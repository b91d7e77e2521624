package dev.waypost.cli.cluster;

import static dev.waypost.cli.terminal.Json.field;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.terminal.Table;
import java.util.Optional;

/** The answer to {@code GET /api/cluster}. */
record Roll(JsonNode json) {
    String leader() {
        return field(json, "leader");
    }

    Optional<JsonNode> node(String name) {
        return json.path("nodes")
                .valueStream()
                .filter(node -> field(node, "name").equals(name))
                .findFirst();
    }

    boolean votes(String name) {
        return node(name)
                .filter(node -> field(node, "role").matches("leader|follower"))
                .isPresent();
    }

    Table table() {
        Table table = new Table("NODE", "ROLE", "ADDRESS", "LAG");
        for (JsonNode node : json.path("nodes")) {
            table.row(
                    field(node, "name"),
                    field(node, "role"),
                    field(node, "address"),
                    node.path("lag").asLong());
        }
        return table;
    }
}
