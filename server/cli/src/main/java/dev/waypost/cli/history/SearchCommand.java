package dev.waypost.cli.history;

import static dev.waypost.cli.terminal.Json.field;

import dev.waypost.cli.api.Api;
import dev.waypost.cli.api.HostCommand;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Table;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.Words;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code waypost search}. */
@Command(description = "Finds messages, queued or past, newest first.")
public final class SearchCommand extends HostCommand {
    private static final int MAX_LIMIT = 100_000;
    private static final int CELL_WIDTH = 40;

    @Parameters(paramLabel = "ID", arity = "0..1", description = "Short for --any ID.")
    private @Nullable String any;

    @Mixin
    private final Filter filter = new Filter();

    @Option(names = "--limit", paramLabel = "N", order = 20, description = "The most to show. Default: 50")
    private int limit = 50;

    @Option(
            names = "--group",
            paramLabel = "NAME=URL",
            split = ",",
            order = 21,
            description = "A broker group to search, in place of --url. Give one for each.")
    private @Nullable List<String> groups;

    public SearchCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public void run() {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw Failure.usage("--limit must be from 1 to " + MAX_LIMIT);
        }
        Map<String, String> parameters = filter.parameters();
        if (any != null && (any.isEmpty() || parameters.put("q", any) != null)) {
            throw Failure.usage("give one ID that is not empty, with or without --any");
        }
        Function<Api, Search> search = api -> Search.run(api, vhost, parameters, limit, terminal);
        if (groups == null) {
            show(search.apply(api()), "No message in the history matches.");
            return;
        }
        Map<String, String> urls = GroupSearch.urlsByName(groups);
        GroupSearch all = new GroupSearch(limit);
        Iterator<Api> apis = apisAt("--group", List.copyOf(urls.values())).iterator();
        urls.keySet().forEach(name -> all.add(name, () -> search.apply(apis.next())));
        show(all.found(), "No message matches in the groups that answered.");
        all.checkComplete();
    }

    private void show(Search found, String ifEmpty) {
        Table table = new Table("GROUP", "REF", "PUBLISHED", "STATE", "DUE", "QUEUES", "ID", "KEY", "BODY", "ERROR");
        found.items()
                .forEach(item -> table.row(
                        field(item, "group"),
                        field(item, "ref"),
                        field(item, "published_at"),
                        field(item, "state"),
                        field(item, "state").equals("delayed") ? field(item, "due_at") : "",
                        Words.clipped(String.join(",", item.path("queues").findValuesAsText("name")), CELL_WIDTH),
                        field(item, "message_id"),
                        field(item, "order_key"),
                        Words.clipped(field(item, "preview"), CELL_WIDTH),
                        Words.clipped(field(item, "error"), CELL_WIDTH)));
        answer(found.items(), table, ifEmpty);
        if (found.hasMore()) {
            terminal.note("Stopped at " + Words.count(limit, "message") + "; a higher --limit may find more.");
        }
    }
}
