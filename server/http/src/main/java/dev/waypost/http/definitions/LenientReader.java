package dev.waypost.http.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.JsonInput;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads an entry, but skips and reports the settings that Waypost would refuse and RabbitMQ would not. The resource is
 * imported all the same, because the messages for a missing queue would be lost.
 */
record LenientReader(ImportWarnings warnings) {
    /** A setting may be valid only together with a later one. */
    private static final int PASSES = 2;

    /**
     * Is lenient about the settings in one table of the entry, such as its arguments.
     *
     * @param strict the settings that RabbitMQ validates too: a wrong one refuses the file
     */
    <T> T read(JsonInput entry, String table, Set<String> strict, Function<JsonInput, T> reader) {
        if (entry.raw().get(table) instanceof ObjectNode settings) {
            return read(
                    JsonInput.of(settings, entry.placeOf(table)),
                    strict,
                    usable -> reader.apply(entry.with(table, usable.raw())));
        }
        return reader.apply(entry);
    }

    /** Is lenient about the entry's own fields. */
    <T> T read(JsonInput settings, Set<String> strict, Function<JsonInput, T> reader) {
        try {
            return reader.apply(settings);
        } catch (BadInput | Refusal someAreWrong) {
            return readUsable(settings, strict, reader);
        }
    }

    private <T> T readUsable(JsonInput settings, Set<String> strict, Function<JsonInput, T> reader) {
        JsonInput usable = JsonInput.of(settings.raw().deepCopy().retain(strict), settings.place());
        T read = reader.apply(usable);
        Map<String, String> reasons = new LinkedHashMap<>();
        for (int pass = 0; pass < PASSES; pass++) {
            reasons.clear();
            for (Map.Entry<String, JsonNode> setting : settings.raw().properties()) {
                JsonInput more = usable.with(setting.getKey(), setting.getValue());
                try {
                    read = reader.apply(more);
                    usable = more;
                } catch (BadInput wrong) {
                    reasons.put(setting.getKey(), wrong.getMessage());
                } catch (Refusal wrong) {
                    reasons.put(setting.getKey(), wrong.plainText());
                }
            }
        }
        reasons.forEach((name, reason) -> warnings.leaveOut(settings.placeOf(name), reason));
        return read;
    }
}
