package dev.waypost.http.listing;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Applies a request's name filter, sort order, page and columns to a list, or its columns to a single item. */
public final class ListQuery {
    private static final ApiField<String> NAME =
            ApiField.shortText("name", "Only names that hold this, in any letter case");
    private static final ApiField<Boolean> USE_REGEX =
            ApiField.flag("use_regex", "Takes 'name' as a regular expression");
    private static final ApiField<List<String>> SORT = ApiField.shortText(
                    "sort", "A field to sort by; dots lead into objects")
            .map((text, place) -> path(text));
    private static final ApiField<Boolean> REVERSE = ApiField.flag("sort_reverse", "Largest first");

    public static final ApiField<List<List<String>>> COLUMNS = ApiField.text(
                    "columns", 2000, "Only these fields, separated by commas")
            .map((text, place) ->
                    Stream.of(text.split(",", -1)).map(ListQuery::path).toList());
    public static final List<ApiField<?>> PARAMETERS =
            List.of(Page.NUMBER, Page.SIZE, NAME, USE_REGEX, SORT, REVERSE, COLUMNS);

    /** Absent and null values come first, then numbers, then the rest as text. */
    private static final Comparator<JsonNode> BY_VALUE = Comparator.<JsonNode>comparingInt(
                    value -> value.isNumber() ? 1 : value.isNull() || value.isMissingNode() ? 0 : 2)
            .thenComparingDouble(JsonNode::doubleValue)
            .thenComparing(value -> value.isNumber() ? "" : value.asText(""));

    /** For one request's regular expression, so that it cannot tie up a worker. */
    private static final long MAX_FILTER_NANOS = TimeUnit.SECONDS.toNanos(5);

    private ListQuery() {}

    public static <T> CompletableFuture<Reply> list(
            ApiCall call, JsonShape<T> shape, CompletableFuture<List<T>> items) {
        return items.thenApply(found -> answer(call.query(), shape, found));
    }

    public static <T> CompletableFuture<Reply> one(ApiCall call, JsonShape<T> shape, CompletableFuture<T> item) {
        return item.thenApply(found -> answerOne(call.query(), shape, found));
    }

    public static <T> Reply answerOne(JsonInput query, JsonShape<T> shape, T item) {
        return Reply.json(renderer(query, shape).apply(item));
    }

    /** The items' order is kept if the query names no sort field, and among equal values. */
    public static <T> Reply answer(JsonInput query, JsonShape<T> shape, List<T> items) {
        return answer(query, shape, items, List.of("name"));
    }

    /** The name filter matches any of these fields. Without a page number, the reply is an array of all items. */
    public static <T> Reply answer(JsonInput query, JsonShape<T> shape, List<T> items, List<String> nameFields) {
        List<T> found = sorted(query, shape, filtered(query, shape, items, nameFields));
        Function<T, ObjectNode> render = renderer(query, shape);
        if (!query.has(Page.NUMBER)) {
            return found.size() <= Page.MAX_SIZE ? Reply.json(Json.array(found, render)) : streamed(found, render);
        }
        Page page = Page.of(query);
        return Reply.json(page.json(Json.array(page.slice(found), render), found.size(), items.size()));
    }

    private static <T> Function<T, ObjectNode> renderer(JsonInput query, JsonShape<T> shape) {
        List<List<String>> columns = query.find(COLUMNS);
        return columns == null ? shape::render : item -> shape.render(item, columns);
    }

    private static <T> List<T> filtered(JsonInput query, JsonShape<T> shape, List<T> items, List<String> nameFields) {
        String name = query.find(NAME);
        if (name == null) {
            return items;
        }
        Predicate<String> filter = query.get(USE_REGEX)
                ? regexFilter(name)
                : Pattern.compile(name, Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
                        .asPredicate();
        List<List<String>> paths = nameFields.stream().map(ListQuery::path).toList();
        return items.stream()
                .filter(item -> paths.stream()
                        .anyMatch(path -> filter.test(shape.valueAt(item, path).asText(""))))
                .toList();
    }

    private static Predicate<String> regexFilter(String regex) {
        long startNanos = System.nanoTime();
        NamePattern pattern = NamePattern.ignoringCase("'name'", regex);
        return name -> {
            NamePattern.Outcome outcome = pattern.search(name);
            if (outcome == NamePattern.Outcome.TOO_SLOW || System.nanoTime() - startNanos > MAX_FILTER_NANOS) {
                throw BadInput.at("name", "is a regular expression that takes too long");
            }
            return outcome == NamePattern.Outcome.FOUND;
        };
    }

    private static <T> List<T> sorted(JsonInput query, JsonShape<T> shape, List<T> items) {
        List<String> path = requireNonNullElse(query.find(SORT), List.of());
        if (path.isEmpty()) {
            List<T> inOrder = new ArrayList<>(items);
            if (query.get(REVERSE)) {
                Collections.reverse(inOrder);
            }
            return inOrder;
        }
        return items.stream()
                .map(item -> Map.entry(shape.valueAt(item, path), item))
                .sorted(Map.Entry.comparingByKey(query.get(REVERSE) ? BY_VALUE.reversed() : BY_VALUE))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** Renders one item at a time, so that a long list is never in memory as JSON. */
    private static <T> Reply streamed(List<T> items, Function<T, ObjectNode> render) {
        return Reply.stream("application/json", out -> {
            for (int i = 0; i < items.size(); i++) {
                out.write(i == 0 ? '[' : ',');
                out.write(Json.bytes(render.apply(items.get(i))));
            }
            out.write(']');
        });
    }

    private static List<String> path(String dotted) {
        return List.of(dotted.strip().split("\\.", -1));
    }
}
