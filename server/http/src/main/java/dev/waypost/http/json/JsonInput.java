package dev.waypost.http.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.message.WireStrings;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A query string or a JSON object, read through {@link ApiField}s. A null counts as absent.
 *
 * @param place the object's path in its document, such as {@code queues[3]}; empty for the root
 */
public record JsonInput(ObjectNode raw, String place) {
    public static JsonInput of(JsonNode value, String place) {
        if (value instanceof ObjectNode object) {
            return new JsonInput(object, place);
        }
        // Older RabbitMQ exports have an empty list for an empty table, as Erlang writes it.
        if (value.isMissingNode() || (value.isArray() && value.isEmpty() && !place.isEmpty())) {
            return new JsonInput(Json.object(), place);
        }
        throw place.isEmpty() ? new BadInput("the JSON must be an object") : BadInput.at(place, "must be an object");
    }

    /** The value, else the field's fallback. With neither, throws {@link BadInput}. */
    public <T> T get(ApiField<T> field) {
        T value = find(field);
        if (value == null) {
            throw invalid(field, "is required");
        }
        return value;
    }

    /** The value, else the field's fallback if it has one. */
    public <T> @Nullable T find(ApiField<T> field) {
        return has(field) ? field.reader().read(raw.get(field.name()), placeOf(field.name())) : field.fallback();
    }

    public boolean has(ApiField<?> field) {
        return raw.hasNonNull(field.name());
    }

    /** A misspelt field would otherwise be taken for an absent one. */
    public JsonInput rejectUnknown(List<ApiField<?>> fields) {
        List<String> known = fields.stream().map(ApiField::name).toList();
        for (Map.Entry<String, JsonNode> given : raw.properties()) {
            if (!known.contains(given.getKey())) {
                String others =
                        known.isEmpty() ? "nothing is taken here" : "the known ones are " + String.join(", ", known);
                throw BadInput.at(
                        placeOf(WireStrings.truncate(given.getKey(), WireStrings.MAX_SHORT_BYTES)),
                        "is not known; " + others);
            }
        }
        return this;
    }

    public BadInput invalid(ApiField<?> field, String complaint) {
        return BadInput.at(placeOf(field.name()), complaint);
    }

    /** A copy in which one field has another value; null makes the field absent. */
    public JsonInput with(String name, @Nullable JsonNode value) {
        ObjectNode changed = Json.object().setAll(raw);
        return new JsonInput(changed.set(name, value), place);
    }

    public static String checkLength(String text, int maxBytes, String place) {
        if (text.length() > maxBytes / 3 && text.getBytes(UTF_8).length > maxBytes) {
            throw new BadInput.TooLarge(place, "must have at most %d bytes".formatted(maxBytes));
        }
        return text;
    }

    public String placeOf(String name) {
        return place.isEmpty() ? name : place + "." + name;
    }
}
