package dev.waypost.cli.admin;

import static dev.waypost.cli.terminal.JsonTrees.field;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.RemoteCommand;
import dev.waypost.cli.terminal.TextTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Lists what needs attention, the most harmful first.")
public final class AttentionCommand extends RemoteCommand {
    @Option(names = "--limit", paramLabel = "N", description = "How many to list, up to 1000; 20 unless given.")
    private int limit = 20;

    @Override
    public void run() {
        JsonNode attention = api().get(ApiRoute.of("attention").with("limit", limit));
        TextTable table = new TextTable("SEVERITY", "KIND", "VHOST", "NAME", "WHAT");
        for (JsonNode item : attention.path("items")) {
            table.row(
                    field(item, "severity"),
                    field(item, "kind"),
                    field(item, "vhost"),
                    field(item, "name"),
                    field(item, "text"));
        }
        printResult(attention, table, "Nothing needs attention.");
        int more = attention.path("total").asInt() - attention.path("items").size();
        if (more > 0) {
            terminal.printNote("There are %d more; --limit lists them.".formatted(more));
        }
    }
}
