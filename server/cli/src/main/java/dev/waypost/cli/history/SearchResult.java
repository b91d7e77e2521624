package dev.waypost.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.waypost.cli.api.ApiClient;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.ProgressLine;
import dev.waypost.cli.terminal.Terminal;
import java.util.Map;

/**
 * What a search found, newest first.
 *
 * @param hasMore whether it stopped at its limit, and not at the start of the history
 */
record SearchResult(ArrayNode items, boolean hasMore) {
    private static final int MAX_PAGE = 500;

    /** The broker bounds each scan, so this follows its cursor until the limit is reached or the history ends. */
    static SearchResult fetch(ApiClient api, String vhost, Map<String, String> filter, int limit, Terminal terminal) {
        ApiRoute route = ApiRoute.of("messages/{}", vhost);
        for (Map.Entry<String, String> parameter : filter.entrySet()) {
            route = route.with(parameter.getKey(), parameter.getValue());
        }
        ArrayNode items = JsonTrees.array();
        String cursor = null;
        try (ProgressLine progress = terminal.progress()) {
            do {
                JsonNode page = api.get(route.with("limit", Math.min(limit - items.size(), MAX_PAGE))
                        .with("cursor", cursor));
                page.path("items").forEach(items::add);
                cursor = page.path("next").asText(null);
                progress.update(() -> "Searching: " + DisplayFormat.number(items.size()) + " found");
            } while (cursor != null && items.size() < limit);
        }
        return new SearchResult(items, cursor != null);
    }
}
