package dev.waypost.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.JsonTrees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Merges one search over several broker groups. If a group fails, the results of the others are still shown. */
final class GroupSearch {
    private static final Pattern GROUP = Pattern.compile("([A-Za-z0-9][A-Za-z0-9._-]*)=(.+)");

    /** Times are in UTC and of one length, so their text sorts as they do. */
    private static final Comparator<JsonNode> NEWEST_FIRST = Comparator.comparing(
                    (JsonNode item) -> JsonTrees.field(item, "published_at"))
            .reversed();

    private final int limit;
    private final List<JsonNode> items = new ArrayList<>();
    private final Map<String, CommandFailure> failures = new LinkedHashMap<>();
    private boolean hasMore;

    GroupSearch(int limit) {
        this.limit = limit;
    }

    /** Errors do not repeat an address, which may hold a password. */
    static Map<String, String> urlsByName(List<String> groups) {
        Map<String, String> urls = new LinkedHashMap<>();
        for (String group : groups) {
            Matcher parts = GROUP.matcher(group.strip());
            if (!parts.matches()) {
                throw malformed();
            }
            if (urls.put(parts.group(1), parts.group(2)) != null) {
                throw CommandFailure.usage("--group names the group " + parts.group(1) + " twice");
            }
        }
        if (urls.isEmpty()) {
            throw malformed();
        }
        return urls;
    }

    private static CommandFailure malformed() {
        return CommandFailure.usage("--group must be like east-1=https://broker.example.com:15672");
    }

    void add(String group, Supplier<SearchResult> search) {
        try {
            SearchResult found = search.get();
            for (JsonNode item : found.items()) {
                ObjectNode named = JsonTrees.object().put("group", group);
                item.fieldNames().forEachRemaining(name -> named.set(name, item.get(name)));
                items.add(named);
            }
            items.sort(NEWEST_FIRST);
            hasMore |= found.hasMore() || items.size() > limit;
            items.subList(Math.min(limit, items.size()), items.size()).clear();
        } catch (CommandFailure failure) {
            failures.put(group, failure);
        }
    }

    SearchResult found() {
        return new SearchResult(JsonTrees.array().addAll(items), hasMore);
    }

    /** Throws if any group has failed, with the first failure's exit status and every failure's message. */
    void checkComplete() {
        if (!failures.isEmpty()) {
            throw new CommandFailure(
                    failures.values().iterator().next().status(),
                    failures.entrySet().stream()
                            .map(it -> "group " + it.getKey() + ": "
                                    + it.getValue().getMessage())
                            .collect(Collectors.joining("; ", "the search is incomplete: ", "")));
        }
    }
}
