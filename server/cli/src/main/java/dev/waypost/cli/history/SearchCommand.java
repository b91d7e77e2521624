package dev.waypost.cli.history;

import static dev.waypost.cli.terminal.JsonTrees.field;

import dev.waypost.cli.api.ApiClient;
import dev.waypost.cli.api.VirtualHostCommand;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.TextTable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Finds messages, queued or past, newest first.")
public final class SearchCommand extends VirtualHostCommand {
    private static final int MAX_LIMIT = 100_000;
    private static final int CELL_WIDTH = 40;

    @Parameters(paramLabel = "ID", arity = "0..1", description = "Short for --any ID.")
    private @Nullable String any;

    @Mixin
    private final FilterOptions filter = new FilterOptions();

    @Option(names = "--limit", paramLabel = "N", order = 20, description = "The most to show. Default: 50")
    private int limit = 50;

    @Option(
            names = "--group",
            paramLabel = "NAME=URL",
            split = ",",
            order = 21,
            description = "A broker group to search, in place of --url. Give one for each.")
    private @Nullable List<String> groups;

    @Override
    public void run() {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw CommandFailure.usage("--limit must be from 1 to " + MAX_LIMIT);
        }
        Map<String, String> parameters = filter.parameters();
        if (any != null && (any.isEmpty() || parameters.put("q", any) != null)) {
            throw CommandFailure.usage("give one ID that is not empty, with or without --any");
        }
        Function<ApiClient, SearchResult> search = api -> SearchResult.fetch(api, vhost, parameters, limit, terminal);
        if (groups == null) {
            show(search.apply(api()), "No message in the history matches.");
            return;
        }
        Map<String, String> urls = GroupSearch.urlsByName(groups);
        GroupSearch all = new GroupSearch(limit);
        Iterator<ApiClient> apis = apisAt("--group", List.copyOf(urls.values())).iterator();
        urls.keySet().forEach(name -> all.add(name, () -> search.apply(apis.next())));
        show(all.found(), "No message matches in the groups that answered.");
        all.checkComplete();
    }

    private void show(SearchResult found, String ifEmpty) {
        TextTable table =
                new TextTable("GROUP", "REF", "PUBLISHED", "STATE", "DUE", "QUEUES", "ID", "KEY", "BODY", "ERROR");
        found.items()
                .forEach(item -> table.row(
                        field(item, "group"),
                        field(item, "ref"),
                        field(item, "published_at"),
                        field(item, "state"),
                        field(item, "state").equals("delayed") ? field(item, "due_at") : "",
                        DisplayFormat.clipped(
                                String.join(",", item.path("queues").findValuesAsText("name")), CELL_WIDTH),
                        field(item, "message_id"),
                        field(item, "order_key"),
                        DisplayFormat.clipped(field(item, "preview"), CELL_WIDTH),
                        DisplayFormat.clipped(field(item, "error"), CELL_WIDTH)));
        printResult(found.items(), table, ifEmpty);
        if (found.hasMore()) {
            terminal.printNote(
                    "Stopped at " + DisplayFormat.count(limit, "message") + "; a higher --limit may find more.");
        }
    }
}
