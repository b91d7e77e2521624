package dev.waypost.cli.history;

import static dev.waypost.cli.terminal.JsonTrees.field;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.VirtualHostCommand;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.TextTable;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Shows a message and everything that happened to it.")
public final class TraceCommand extends VirtualHostCommand {
    private static final int MAX_WITH_ONE_ID = 20;

    @Parameters(paramLabel = "REF", arity = "0..1", description = "The message, as search names it.")
    private @Nullable String ref;

    @Option(names = "--id", paramLabel = "ID", description = "Instead: the messages with this message_id.")
    private @Nullable String id;

    @Option(names = "--body", description = "Print only the body, whole and byte for byte; of the newest, if several.")
    private boolean bodyOnly;

    @Override
    public void run() {
        List<String> refs = refs();
        if (bodyOnly) {
            terminal.write(api().download(
                            ApiRoute.of("messages/{}/{}/body", vhost, refs.get(refs.size() - 1)),
                            InputStream::readAllBytes));
            return;
        }
        for (String each : refs) {
            JsonNode message = api().get(ApiRoute.of("messages/{}/{}", vhost, each));
            printResult(message, () -> {
                if (!each.equals(refs.get(0))) {
                    terminal.printLine("");
                }
                show(message);
            });
        }
    }

    /** Oldest first. */
    private List<String> refs() {
        if (ref != null && id == null) {
            return List.of(ref);
        }
        if (ref != null || id == null || id.isEmpty()) {
            throw CommandFailure.usage("name the message either by its REF or with --id");
        }
        SearchResult found = SearchResult.fetch(api(), vhost, Map.of("id", id), MAX_WITH_ONE_ID, terminal);
        if (found.items().isEmpty()) {
            throw CommandFailure.of(
                    "the history of virtual host '%s' has no message with id '%s'".formatted(vhost, id));
        }
        if (found.hasMore()) {
            terminal.printNote("These are the newest " + MAX_WITH_ONE_ID + " with this id; search lists all.");
        }
        List<String> refs = new ArrayList<>(found.items().findValuesAsText("ref"));
        Collections.reverse(refs);
        return refs;
    }

    private void show(JsonNode message) {
        TextTable facts = new TextTable()
                .pair("ref", field(message, "ref"))
                .pair("state", field(message, "state"))
                .pair("due", field(message, "due_at"))
                .pair("exchange", field(message, "exchange"))
                .pair("routing key", field(message, "routing_key"));
        JsonNode properties = message.path("properties");
        properties.fieldNames().forEachRemaining(name -> facts.pair(name, field(properties, name)));
        terminal.print(
                facts.pair("size", DisplayFormat.size(message.path("size").asLong())));
        printSection(timeline(message.path("events")));
        showBody(message);
    }

    private static TextTable timeline(JsonNode events) {
        TextTable table = new TextTable("TIME", "AFTER", "EVENT", "QUEUE", "WHO", "DETAIL");
        for (JsonNode event : events) {
            String after = JsonTrees.duration(event, "after_ms");
            table.row(
                    field(event, "at"),
                    after.isEmpty() || table.isEmpty() ? "" : "+" + after,
                    field(event, "type"),
                    field(event, "queue"),
                    joined(event, " ", "user", "consumer"),
                    joined(event, ": ", "reason", "error"));
        }
        return table;
    }

    private void showBody(JsonNode message) {
        String whole = "'waypost trace --body " + field(message, "ref") + "' prints";
        if (message.hasNonNull("body_withheld")) {
            terminal.printNote("The body is withheld: " + field(message, "body_withheld") + ".");
        } else if (!field(message, "body_encoding").equals("string")) {
            terminal.printNote("The body is not text; " + whole + " it.");
        } else if (!field(message, "body").isEmpty()) {
            terminal.printLine("");
            terminal.printBlock(field(message, "body"));
            if (message.path("body_truncated").asBoolean()) {
                terminal.printNote("The body goes on; " + whole + " all of it.");
            }
        }
    }

    private static String joined(JsonNode event, String separator, String... names) {
        return Arrays.stream(names)
                .map(name -> field(event, name))
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining(separator));
    }
}
