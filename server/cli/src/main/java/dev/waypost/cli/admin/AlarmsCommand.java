package dev.waypost.cli.admin;

import static dev.waypost.cli.terminal.JsonTrees.field;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.RemoteCommand;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.TextTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Lists the alarms that are raised, or dismisses one.")
public final class AlarmsCommand extends RemoteCommand {
    public static TextTable table(JsonNode alarms) {
        TextTable table = new TextTable("ALARM", "SINCE", "KIND", "WHAT");
        alarms.forEach(alarm ->
                table.row(field(alarm, "id"), field(alarm, "since"), field(alarm, "kind"), field(alarm, "text")));
        return table;
    }

    @Override
    public void run() {
        ArrayNode alarms = api().list(ApiRoute.of("alarms"));
        printResult(alarms, table(alarms), "No alarms.");
    }

    @Command(description = "Dismisses an alarm. It comes back if its cause recurs.")
    void dismiss(@Parameters(paramLabel = "ALARM") String id) {
        if (!api().list(ApiRoute.of("alarms")).findValuesAsText("id").contains(id)) {
            throw CommandFailure.of("no alarm '" + id + "' is raised");
        }
        api().delete(ApiRoute.of("alarms/{}", id));
        printResult(JsonTrees.object().put("id", id), "Dismissed alarm " + id + ".");
    }
}
