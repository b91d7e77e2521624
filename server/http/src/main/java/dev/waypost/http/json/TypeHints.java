package dev.waypost.http.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldType;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.http.json.MessageJson.Payload;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names the AMQP types that JSON cannot show, in a separate object, so that a reader who ignores it still has plain
 * JSON. The hints for {@code {"price": 1.5, "ids": ["a", "/w=="]}} are {@code {"price": "decimal 2", "ids": {"1":
 * "base64"}}}.
 */
public final class TypeHints {
    /** A string that is not UTF-8, and so is given in Base64. */
    static final String BASE64 = "base64";

    private static final Set<FieldType> PLAIN =
            Set.of(FieldType.BOOLEAN, FieldType.LONG, FieldType.TEXT, FieldType.VOID);
    private static final Pattern DECIMAL = Pattern.compile("decimal (\\d{1,3})");
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    private TypeHints() {}

    /** Hints for all values that would come back from JSON with another type. */
    public static ObjectNode of(FieldTable table) {
        return of(table.toMap(), value -> true);
    }

    /** Hints only for the values that are given in Base64. */
    static ObjectNode ofBinary(FieldTable table) {
        return of(table.toMap(), TypeHints::isInBase64);
    }

    /** Converts a JSON value to the AMQP type that the hint names. */
    static FieldValue read(JsonNode value, String name, String place) {
        FieldValue typed = value.isTextual()
                ? readText(value.textValue(), name, place)
                : value.isNumber() ? readNumber(value.decimalValue(), name) : null;
        if (typed == null) {
            throw BadInput.at(
                    place,
                    "is not a value of the type '%s' that is given for it".formatted(WireStrings.truncate(name, 40)));
        }
        return typed;
    }

    private static ObjectNode of(Map<String, FieldValue> fields, Predicate<FieldValue> wanted) {
        ObjectNode names = Json.object();
        fields.forEach((field, value) -> {
            if (value.type() == FieldType.TABLE || value.type() == FieldType.ARRAY) {
                ObjectNode within = of(partsOf(value), wanted);
                if (!within.isEmpty()) {
                    names.set(field, within);
                }
            } else if (wanted.test(value) && !isPlain(value)) {
                names.put(field, nameOf(value));
            }
        });
        return names;
    }

    private static Map<String, FieldValue> partsOf(FieldValue container) {
        Map<String, FieldValue> parts = container.table().inOrder();
        container.elements().forEach(element -> parts.put(String.valueOf(parts.size()), element));
        return parts;
    }

    /** Whether the value needs no hint. A whole double needs one, since many tools write 2.0 back as 2. */
    private static boolean isPlain(FieldValue value) {
        BigDecimal number = value.number();
        return value.type() == FieldType.DOUBLE
                ? number != null && number.stripTrailingZeros().scale() > 0
                : PLAIN.contains(value.type()) && !isInBase64(value);
    }

    private static boolean isInBase64(FieldValue value) {
        return value.isString() && Payload.of(value.content()).isBase64();
    }

    private static String nameOf(FieldValue value) {
        return switch (value.type()) {
            case TEXT -> BASE64;
            case BYTES -> isInBase64(value) ? "binary " + BASE64 : "binary";
            case DECIMAL -> "decimal " + requireNonNull(value.number()).scale();
            default -> value.type().toString();
        };
    }

    private static @Nullable FieldValue readText(String text, String name, String place) {
        return switch (name) {
            case BASE64 -> FieldValue.of(FieldType.TEXT, ApiField.base64(text, place));
            case "binary " + BASE64 -> FieldValue.of(FieldType.BYTES, ApiField.base64(text, place));
            case "binary" -> FieldValue.of(FieldType.BYTES, text.getBytes(UTF_8));
            case "double" -> NOT_FINITE.contains(text) ? FieldValue.of(Double.parseDouble(text)) : null;
            case "float" ->
                NOT_FINITE.contains(text)
                        ? FieldValue.of(
                                FieldType.FLOAT,
                                ByteBuffer.allocate(Float.BYTES)
                                        .putFloat(Float.parseFloat(text))
                                        .array())
                        : null;
            default -> null;
        };
    }

    private static @Nullable FieldValue readNumber(BigDecimal number, String name) {
        Matcher decimal = DECIMAL.matcher(name);
        if (decimal.matches()) {
            int places = Math.max(
                    Integer.parseInt(decimal.group(1)),
                    number.stripTrailingZeros().scale());
            return FieldValue.of(FieldType.DECIMAL, number.setScale(places, RoundingMode.UNNECESSARY));
        }
        return Stream.of(FieldType.values())
                .filter(type -> type.toString().equals(name))
                .findFirst()
                .map(type -> FieldValue.of(type, number))
                .orElse(null);
    }
}
