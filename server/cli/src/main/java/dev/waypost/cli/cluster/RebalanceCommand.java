package dev.waypost.cli.cluster;

import static dev.waypost.cli.terminal.JsonTrees.field;
import static dev.waypost.cli.terminal.JsonTrees.longField;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.RemoteCommand;
import dev.waypost.cli.queue.QueueMoves;
import dev.waypost.cli.terminal.TextTable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code waypost cluster rebalance}. */
@Command(description = "Proposes moves of queues that even out the shards' rates, backlogs and numbers of queues.")
final class RebalanceCommand extends RemoteCommand {
    @Option(names = "--apply", description = "Make the moves, one after another.")
    private boolean applies;

    @Override
    public void run() {
        JsonNode moves = api().get(ApiRoute.of("cluster/rebalance")).path("moves");
        TextTable table = new TextTable("VHOST", "QUEUES", "MESSAGES", "FROM", "TO");
        for (JsonNode move : moves) {
            table.row(
                    field(move, "vhost"),
                    move.path("queues").valueStream().map(JsonNode::asText).collect(Collectors.joining(", ")),
                    longField(move, "messages"),
                    field(move, "from"),
                    field(move, "to"));
            if (applies) {
                new QueueMoves(api(), terminal)
                        .move(
                                field(move, "vhost"),
                                field(move, "name"),
                                move.path("to").asInt());
            }
        }
        printResult(moves, table, "No move would make the shards' loads more even.");
        if (!moves.isEmpty()) {
            terminal.printNote(applies ? "These queues have moved." : "Nothing has moved; --apply makes these moves.");
        }
    }
}
