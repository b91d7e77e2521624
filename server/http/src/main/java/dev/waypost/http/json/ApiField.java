package dev.waypost.http.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.argument.UnitParser;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.WireStrings;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query parameter or a field of a JSON object. One constant both documents it and reads it, so that the reference
 * cannot differ from what is enforced. A number or a flag may also be given as a string.
 *
 * @param schema its JSON Schema
 * @param fallback what {@link JsonInput#get} gives if the field is absent
 */
public record ApiField<T>(
        String name,
        ObjectNode schema,
        boolean isRequired,
        @Nullable T fallback,
        Reader<T> reader) {
    private static final Pattern WHOLE_SECONDS = Pattern.compile("[Tt]\\d\\d:\\d\\d(:\\d\\d)?(?![:.\\d])");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d{1,18}");

    /** Converts a value that is present and not null, or throws {@link BadInput} with the value's place. */
    public interface Reader<T> {
        T read(JsonNode value, String place);
    }

    public static <T> ApiField<T> of(String name, String jsonType, String description, Reader<T> reader) {
        return new ApiField<>(
                name, Json.object().put("type", jsonType).put("description", description), false, null, reader);
    }

    public static ApiField<String> text(String name, int maxBytes, String description) {
        ApiField<String> field = of(name, "string", description, (value, place) -> {
            if (!value.isTextual()) {
                throw BadInput.at(place, "must be a string");
            }
            return JsonInput.checkLength(value.textValue(), maxBytes, place);
        });
        field.schema.put("maxLength", maxBytes);
        return field;
    }

    /** A string that fits where AMQP takes a name, an id or a routing key. It may be empty. */
    public static ApiField<String> shortText(String name, String description) {
        return text(name, WireStrings.MAX_SHORT_BYTES, description);
    }

    public static ApiField<Long> number(String name, long min, long max, String description) {
        ApiField<Long> field = of(name, "integer", description, (value, place) -> {
            Long number = wholeNumber(value);
            if (number == null || number < min || number > max) {
                throw BadInput.at(place, "must be a whole number from %d to %d".formatted(min, max));
            }
            return number;
        });
        field.schema.put("minimum", min).put("maximum", max);
        return field;
    }

    public static ApiField<Integer> integer(String name, int min, int max, String description) {
        return number(name, min, max, description).map((number, place) -> number.intValue());
    }

    /** A duration: milliseconds, or with a unit, such as 90s. */
    public static ApiField<Long> millis(String name, String description) {
        return of(name, "string", description + ". Milliseconds, or a time such as 90s", (value, place) -> {
            try {
                return Math.min(UnitParser.millis(value.asText()), ArgumentReader.MAX_MILLIS);
            } catch (IllegalArgumentException malformed) {
                throw BadInput.at(place, String.valueOf(malformed.getMessage()));
            }
        });
    }

    /** False if it is absent. */
    public static ApiField<Boolean> flag(String name, String description) {
        Reader<Boolean> reader = (value, place) -> switch (value.asText().toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw BadInput.at(place, "must be true or false");
        };
        return of(name, "boolean", description, reader).orElse(false);
    }

    /** One of the words, in any letter case. */
    public static ApiField<String> choice(String name, List<String> words, String description) {
        Reader<String> reader = (value, place) -> words.stream()
                .filter(word -> word.equalsIgnoreCase(value.textValue()))
                .findFirst()
                .orElseThrow(() -> BadInput.at(place, "must be one of " + String.join(", ", words)));
        ApiField<String> field = of(name, "string", description, reader);
        field.schema.set("enum", Json.texts(words));
        return field;
    }

    /** One of an enum's constants, named in lower case. */
    public static <E extends Enum<E>> ApiField<E> choice(String name, Class<E> type, String description) {
        List<String> words = Stream.of(type.getEnumConstants()).map(Json::label).toList();
        return choice(name, words, description).map((word, place) -> Enum.valueOf(type, word.toUpperCase(Locale.ROOT)));
    }

    /** ISO 8601 with an offset, or milliseconds since 1970; read as the latter. */
    public static ApiField<Long> time(String name, String description) {
        ApiField<Long> field = of(name, "string", description, (value, place) -> {
            Long millis = wholeNumber(value);
            try {
                // An offset's plus that was not percent-encoded arrives as a space.
                return millis != null
                        ? millis
                        : OffsetDateTime.parse(value.asText().replace(' ', '+'))
                                .toInstant()
                                .toEpochMilli();
            } catch (DateTimeParseException | ArithmeticException malformed) {
                throw BadInput.at(place, "must be a time such as 2030-01-31T09:30:00Z");
            }
        });
        field.schema.put("format", "date-time");
        return field;
    }

    /** A {@link #time} that ends a range. It includes its whole second, or its whole minute if it has no seconds. */
    public static ApiField<Long> endTime(String name, String description) {
        ApiField<Long> start = time(name, description);
        return new ApiField<>(name, start.schema, false, null, (value, place) -> {
            long millis = start.reader.read(value, place);
            Matcher clock = WHOLE_SECONDS.matcher(value.asText());
            return !clock.find() ? millis : millis + (clock.group(1) == null ? 59_999 : 999);
        });
    }

    /** An object with these fields and no others. If none are given, it may have any. */
    public static ApiField<JsonInput> object(String name, String description, ApiField<?>... fields) {
        List<ApiField<?>> known = List.of(fields);
        ApiField<JsonInput> field = of(name, "object", description, (value, place) -> {
            JsonInput input = JsonInput.of(value, place);
            return known.isEmpty() ? input : input.rejectUnknown(known);
        });
        field.schema.setAll(schemaOf(known));
        return field;
    }

    /** An AMQP field table, such as arguments or headers. */
    public static ApiField<FieldTable> table(String name, String description) {
        return of(name, "object", description, TableJson::read).orElse(FieldTable.EMPTY);
    }

    /** For {@link #map}. Ignores line breaks, which tools put into long Base64. */
    public static byte[] base64(String text, String place) {
        try {
            return Base64.getDecoder().decode(text.replaceAll("\\s", ""));
        } catch (IllegalArgumentException malformed) {
            throw BadInput.at(place, "must be Base64");
        }
    }

    /** The JSON Schema of an object with these fields. */
    public static ObjectNode schemaOf(List<ApiField<?>> fields) {
        ObjectNode schema = Json.object().put("type", "object");
        for (ApiField<?> field : fields) {
            schema.withObjectProperty("properties").set(field.name, field.schema);
            if (field.isRequired) {
                schema.withArrayProperty("required").add(field.name);
            }
        }
        return schema;
    }

    /** An array of values of this field's type. */
    public ApiField<List<T>> list(int maxCount) {
        ApiField<List<T>> list = of(name, "array", schema.path("description").asText(), (value, place) -> {
            if (!value.isArray() || value.size() > maxCount) {
                String complaint = "must be an array of at most %d items".formatted(maxCount);
                throw value.isArray() ? new BadInput.TooLarge(place, complaint) : BadInput.at(place, complaint);
            }
            return IntStream.range(0, value.size())
                    .mapToObj(i -> reader.read(value.get(i), place + "[" + i + "]"))
                    .toList();
        });
        list.schema.put("maxItems", maxCount).set("items", schema.deepCopy().without("description"));
        return list;
    }

    public ApiField<T> required() {
        return new ApiField<>(name, schema, true, null, reader);
    }

    public ApiField<T> optional() {
        return new ApiField<>(name, schema, false, null, reader);
    }

    public ApiField<T> orElse(T value) {
        ObjectNode documented = schema.deepCopy();
        if (value instanceof Number || value instanceof Boolean || value instanceof String) {
            documented.putPOJO("default", value);
        }
        return new ApiField<>(name, documented, false, value, reader);
    }

    /** Converts or validates the value further. The function also gets the place, for its {@link BadInput}. */
    public <U> ApiField<U> map(BiFunction<T, String, U> convert) {
        U converted = fallback == null ? null : convert.apply(fallback, name);
        return new ApiField<>(
                name, schema, isRequired, converted, (value, place) -> convert.apply(reader.read(value, place), place));
    }

    private static @Nullable Long wholeNumber(JsonNode value) {
        if (value.isTextual()) {
            return WHOLE_NUMBER.matcher(value.textValue()).matches() ? Long.valueOf(value.textValue()) : null;
        }
        return value.canConvertToExactIntegral() && value.canConvertToLong() ? value.longValue() : null;
    }
}
