package dev.waypost.http.resource;

import dev.waypost.engine.api.argument.UnitParser;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.http.json.BadInput;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Converts the durations and sizes that people type, such as 60s or 10 MB, into milliseconds and bytes. */
public final class UnitConversion {
    private static final Set<String> DURATIONS = Set.of(
            "message-ttl",
            "expires",
            "delayed-retry-min",
            "delayed-retry-max",
            "dedup-window",
            "rate-period",
            "consumer-timeout");
    private static final String SIZE = "max-length-bytes";
    private static final List<String> TIME_HEADERS = List.of("x-deliver-in", "x-prepare-timeout");

    private UnitConversion() {}

    static FieldTable inArguments(FieldTable arguments, String place) {
        return inSettings(arguments, "x-", place);
    }

    static FieldTable inPolicy(FieldTable definition, String place) {
        return inSettings(definition, "", place);
    }

    public static MessageProperties inHeaders(MessageProperties properties, String place) {
        FieldTable headers = properties.headers();
        for (String name : TIME_HEADERS) {
            headers = converted(headers, name, UnitParser::millis, place + ".headers");
        }
        return headers.equals(properties.headers()) ? properties : properties.withHeaders(headers);
    }

    private static FieldTable inSettings(FieldTable given, String prefix, String place) {
        FieldTable settings = converted(given, prefix + SIZE, UnitParser::bytes, place);
        for (String name : DURATIONS) {
            settings = converted(settings, prefix + name, UnitParser::millis, place);
        }
        return settings;
    }

    /** A string of digits stays a string: the engine accepts it, and an export must be imported unchanged. */
    private static FieldTable converted(FieldTable table, String name, ToLongFunction<String> reader, String place) {
        FieldValue value = table.get(name);
        String text = value == null || value.numberOrDigits() != null ? null : value.text();
        try {
            return text == null ? table : table.with(name, FieldValue.of(reader.applyAsLong(text)));
        } catch (IllegalArgumentException malformed) {
            throw BadInput.at(place + "." + name, String.valueOf(malformed.getMessage()));
        }
    }
}
