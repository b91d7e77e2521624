package dev.waypost.cli.admin;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.RemoteCommand;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.TextTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code waypost attention}. */
@Command(description = "Lists what needs attention, the most harmful first.")
public final class AttentionCommand extends RemoteCommand {
    @Option(names = "--limit", paramLabel = "N", description = "How many to list, up to 1000; 20 unless given.")
    private int limit = 20;

    public AttentionCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public void run() {
        JsonNode attention = api().get(ApiRoute.of("attention").with("limit", limit));
        TextTable table = new TextTable("SEVERITY", "KIND", "VHOST", "NAME", "WHAT");
        for (JsonNode item : attention.path("items")) {
            table.row(
                    item.path("severity").asText(),
                    item.path("kind").asText(),
                    item.path("vhost").asText(""),
                    item.path("name").asText(""),
                    item.path("text").asText());
        }
        printResult(attention, table, "Nothing needs attention.");
        int more = attention.path("total").asInt() - attention.path("items").size();
        if (more > 0) {
            terminal.printNote("There are %d more; --limit lists them.".formatted(more));
        }
    }
}
