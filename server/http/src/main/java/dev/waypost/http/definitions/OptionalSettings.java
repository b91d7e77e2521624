package dev.waypost.http.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Input;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads an entry without the settings that this broker would refuse and RabbitMQ would not, and reports those. The thing
 * itself is wanted even so: a missing queue would lose its messages.
 */
final class OptionalSettings {
    /** One setting may need another that comes after it. */
    private static final int PASSES = 2;

    private final Omissions omissions;

    OptionalSettings(Omissions omissions) {
        this.omissions = omissions;
    }

    /**
     * For the settings in one of the entry's tables.
     *
     * @param strict those that RabbitMQ checks too: a wrong one refuses the file
     */
    <T> T read(Input entry, String table, Set<String> strict, Function<Input, T> reader) {
        if (entry.raw().get(table) instanceof ObjectNode settings) {
            return read(
                    Input.of(settings, entry.placeOf(table)),
                    strict,
                    usable -> reader.apply(entry.with(table, usable.raw())));
        }
        return reader.apply(entry);
    }

    /** For the entry's own fields. */
    <T> T read(Input settings, Set<String> strict, Function<Input, T> reader) {
        try {
            return reader.apply(settings);
        } catch (BadInput | Refusal someAreWrong) {
            return readUsable(settings, strict, reader);
        }
    }

    private <T> T readUsable(Input settings, Set<String> strict, Function<Input, T> reader) {
        Input usable = Input.of(settings.raw().deepCopy().retain(strict), settings.place());
        T read = reader.apply(usable);
        Map<String, String> reasons = new LinkedHashMap<>();
        for (int pass = 0; pass < PASSES; pass++) {
            reasons.clear();
            for (Map.Entry<String, JsonNode> setting : settings.raw().properties()) {
                Input more = usable.with(setting.getKey(), setting.getValue());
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
        reasons.forEach((name, reason) -> omissions.leaveOut(settings.placeOf(name), reason));
        return read;
    }
}
