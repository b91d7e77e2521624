package dev.waypost.http.listing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.TableJson;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** How a type is rendered as JSON, field by field, so that one field can be computed without the others. Immutable. */
public final class JsonShape<T> {
    private final Map<String, Function<T, JsonNode>> fields;

    public JsonShape() {
        this(Map.of());
    }

    private JsonShape(Map<String, Function<T, JsonNode>> fields) {
        this.fields = fields;
    }

    /** Text that may be null. */
    public interface Text<T> {
        @Nullable
        String of(T item);
    }

    public JsonShape<T> json(String name, Function<T, JsonNode> value) {
        Map<String, Function<T, JsonNode>> more = new LinkedHashMap<>(fields);
        more.put(name, value);
        return new JsonShape<>(more);
    }

    public JsonShape<T> text(String name, Text<T> value) {
        return json(name, item -> {
            String text = value.of(item);
            return text == null ? NullNode.getInstance() : TextNode.valueOf(text);
        });
    }

    public JsonShape<T> number(String name, ToLongFunction<T> value) {
        return json(name, item -> LongNode.valueOf(value.applyAsLong(item)));
    }

    public JsonShape<T> flag(String name, Predicate<T> value) {
        return json(name, item -> BooleanNode.valueOf(value.test(item)));
    }

    public JsonShape<T> table(String name, Function<T, FieldTable> value) {
        return json(name, item -> TableJson.json(value.apply(item)));
    }

    /** Adds fields that only the matching items have. */
    public JsonShape<T> onlyFor(Predicate<T> hasThem, JsonShape<T> added) {
        Map<String, Function<T, JsonNode>> more = new LinkedHashMap<>(fields);
        added.fields.forEach((name, value) ->
                more.put(name, item -> hasThem.test(item) ? value.apply(item) : MissingNode.getInstance()));
        return new JsonShape<>(more);
    }

    public ObjectNode render(T item) {
        ObjectNode json = Json.object();
        fields.forEach((name, value) -> json.set(name, value.apply(item)));
        return json.removeIf(JsonNode::isMissingNode);
    }

    /** With only these columns, each a path of names. Those that the item lacks are left out. */
    ObjectNode render(T item, List<List<String>> columns) {
        ObjectNode json = Json.object();
        for (List<String> column : columns) {
            JsonNode value = valueAt(item, column);
            if (!value.isMissingNode()) {
                ObjectNode parent = json;
                for (String name : column.subList(0, column.size() - 1)) {
                    parent = parent.withObjectProperty(name);
                }
                parent.set(column.get(column.size() - 1), value);
            }
        }
        return json;
    }

    JsonNode valueAt(T item, List<String> path) {
        Function<T, JsonNode> field = fields.get(path.get(0));
        JsonNode value = field == null ? MissingNode.getInstance() : field.apply(item);
        for (String name : path.subList(1, path.size())) {
            value = value.path(name);
        }
        return value;
    }
}
