package dev.waypost.http.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldType;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.WireStrings;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.IntStream;

/** Converts AMQP field tables to and from JSON objects. {@link TypeHints} has the types that JSON loses. */
public final class TableJson {
    /** With a message's other properties, a table has to fit in one AMQP frame of 128 KiB. */
    private static final int MAX_BYTES = 120 << 10;

    private TableJson() {}

    public static ObjectNode json(FieldTable table) {
        return json(table.toMap());
    }

    private static ObjectNode json(Map<String, FieldValue> fields) {
        ObjectNode object = Json.object();
        fields.forEach((name, value) -> object.set(name, json(value)));
        return object;
    }

    public static JsonNode json(FieldValue value) {
        BigDecimal number = value.number();
        return switch (value.type()) {
            case BOOLEAN -> BooleanNode.valueOf(value.isTrue());
            case TEXT, BYTES ->
                TextNode.valueOf(MessageJson.Payload.of(value.content()).content());
            case ARRAY -> Json.array(value.elements(), TableJson::json);
            case TABLE -> json(value.table().inOrder());
            case DECIMAL -> DecimalNode.valueOf(number);
            case FLOAT, DOUBLE -> number == null ? notFinite(value) : DoubleNode.valueOf(number.doubleValue());
            default -> number == null ? NullNode.getInstance() : LongNode.valueOf(number.longValue());
        };
    }

    /** Sorts the fields by name. Whole numbers become longs and others doubles, as in RabbitMQ. */
    static FieldTable read(JsonNode object, String place) {
        return read(object, MissingNode.getInstance(), place);
    }

    /** A value that has one of the {@link TypeHints} gets that type instead. */
    public static FieldTable read(JsonNode object, JsonNode types, String place) {
        return fields(JsonInput.of(object, place), types).sorted();
    }

    private static JsonNode notFinite(FieldValue value) {
        ByteBuffer content = ByteBuffer.wrap(value.content());
        return TextNode.valueOf(
                String.valueOf(value.type() == FieldType.FLOAT ? content.getFloat() : content.getDouble()));
    }

    private static FieldTable fields(JsonInput object, JsonNode types) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        object.raw().forEachEntry((name, value) -> {
            if (name.getBytes(UTF_8).length > WireStrings.MAX_SHORT_BYTES) {
                throw BadInput.at(
                        object.place(), "has a name of more than %d bytes".formatted(WireStrings.MAX_SHORT_BYTES));
            }
            out.writeBytes(FieldTable.EMPTY
                    .with(name, value(value, types.path(name), object.placeOf(name)))
                    .bytes());
        });
        if (out.size() > MAX_BYTES) {
            throw BadInput.at(object.place(), "must have at most %d bytes".formatted(MAX_BYTES));
        }
        return FieldTable.ofChecked(out.toByteArray());
    }

    private static FieldValue value(JsonNode value, JsonNode type, String place) {
        FieldValue plain = plain(value, type, place);
        return type.isTextual() ? TypeHints.read(value, type.textValue(), place) : plain;
    }

    private static FieldValue plain(JsonNode value, JsonNode typesWithin, String place) {
        return switch (value.getNodeType()) {
            case STRING -> FieldValue.of(value.textValue());
            case BOOLEAN -> FieldValue.of(value.booleanValue());
            case NUMBER -> number(value, place);
            case OBJECT -> FieldValue.of(fields(JsonInput.of(value, place), typesWithin));
            case ARRAY ->
                FieldValue.of(IntStream.range(0, value.size())
                        .mapToObj(i -> value(value.get(i), typesWithin.path(String.valueOf(i)), place + "[" + i + "]"))
                        .toList());
            default -> FieldValue.VOID;
        };
    }

    private static FieldValue number(JsonNode value, String place) {
        if (value.isIntegralNumber() ? !value.canConvertToLong() : !Double.isFinite(value.doubleValue())) {
            throw BadInput.at(place, "is a number that does not fit in 64 bits");
        }
        return value.isIntegralNumber() ? FieldValue.of(value.longValue()) : FieldValue.of(value.doubleValue());
    }
}
