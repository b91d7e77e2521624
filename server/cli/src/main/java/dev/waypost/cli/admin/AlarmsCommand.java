package dev.waypost.cli.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.waypost.cli.api.RemoteCommand;
import dev.waypost.cli.api.Route;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Json;
import dev.waypost.cli.terminal.Table;
import dev.waypost.cli.terminal.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code waypost alarms} and its subcommand. */
@Command(description = "Lists the alarms that are raised, or dismisses one.")
public final class AlarmsCommand extends RemoteCommand {
    public AlarmsCommand(Terminal terminal) {
        super(terminal);
    }

    public static Table table(JsonNode alarms) {
        Table table = new Table("ALARM", "SINCE", "KIND", "WHAT");
        alarms.forEach(alarm -> table.row(
                alarm.path("id").asText(),
                alarm.path("since").asText(),
                alarm.path("kind").asText(),
                alarm.path("text").asText()));
        return table;
    }

    @Override
    public void run() {
        ArrayNode alarms = api().list(Route.of("alarms"));
        answer(alarms, table(alarms), "No alarms.");
    }

    @Command(description = "Dismisses an alarm. It comes back if its cause recurs.")
    void dismiss(@Parameters(paramLabel = "ALARM") String id) {
        if (!api().list(Route.of("alarms")).findValuesAsText("id").contains(id)) {
            throw Failure.of("no alarm '" + id + "' is raised");
        }
        api().delete(Route.of("alarms/{}", id));
        answer(Json.object().put("id", id), "Dismissed alarm " + id + ".");
    }
}
