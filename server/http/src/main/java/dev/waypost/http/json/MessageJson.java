package dev.waypost.http.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.message.WireStrings;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;

/** A message's properties and body as JSON, in the shape that RabbitMQ's get and publish have. */
public final class MessageJson {
    private static final ApiField<FieldTable> HEADERS = ApiField.table("headers", "The message's headers");
    private static final ApiField<Integer> DELIVERY_MODE = ApiField.integer("delivery_mode", 0, 255, "2 is persistent");
    public static final ApiField<Integer> PRIORITY = ApiField.integer("priority", 0, 255, "Higher goes first");
    public static final ApiField<Long> TIMESTAMP =
            ApiField.number("timestamp", 0, Long.MAX_VALUE, "Seconds since 1970");
    private static final ApiField<JsonInput> TYPES =
            ApiField.object("types", "Names the properties and headers that are in Base64");
    private static final Map<MessageProperty, ApiField<String>> TEXT_FIELDS = textFields();

    /** Unknown properties are ignored, as in RabbitMQ. */
    public static final ApiField<MessageProperties> PROPERTIES = describedProperties();

    private MessageJson() {}

    /** A body as text if it is UTF-8, else in Base64; the encoding is {@code string} or {@code base64}. */
    public record Payload(String content, String encoding) {
        public static Payload of(byte[] body) {
            try {
                return new Payload(
                        UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString(), "string");
            } catch (CharacterCodingException binary) {
                return new Payload(Base64.getEncoder().encodeToString(body), TypeHints.BASE64);
            }
        }

        boolean isBase64() {
            return encoding.equals(TypeHints.BASE64);
        }
    }

    /** A string that is not UTF-8 is given in Base64, and the field {@code types} says so. */
    public static ObjectNode json(MessageProperties properties) {
        ObjectNode json = Json.object();
        ObjectNode types = Json.object();
        for (MessageProperty property : MessageProperty.values()) {
            if (properties.has(property)) {
                String name = Json.label(property);
                switch (property) {
                    case HEADERS -> json.set(name, TableJson.json(properties.headers()));
                    case DELIVERY_MODE ->
                        json.put(name, Byte.toUnsignedInt(requireNonNull(properties.bytes(property))[0]));
                    case PRIORITY -> json.put(name, properties.priority());
                    case TIMESTAMP ->
                        json.put(name, properties.timestampSeconds().orElseThrow());
                    default -> {
                        Payload text = Payload.of(requireNonNull(properties.bytes(property)));
                        json.put(name, text.content());
                        if (text.isBase64()) {
                            types.put(name, TypeHints.BASE64);
                        }
                    }
                }
            }
        }
        ObjectNode ofHeaders = TypeHints.ofBinary(properties.headers());
        if (!ofHeaders.isEmpty()) {
            types.set(HEADERS.name(), ofHeaders);
        }
        return types.isEmpty() ? json : json.set(TYPES.name(), types);
    }

    public static ApiField<String> textField(MessageProperty property) {
        return requireNonNull(TEXT_FIELDS.get(property));
    }

    /** Sets a string property, which is decoded from Base64 if its type hint says so. */
    public static MessageProperties withProperty(
            MessageProperties properties, MessageProperty property, JsonInput given, JsonNode types) {
        ApiField<String> field = textField(property);
        JsonNode type = types.path(field.name());
        if (type.isMissingNode()) {
            return properties.with(property, given.get(field));
        }
        String place = given.placeOf(field.name());
        FieldValue value = TypeHints.read(given.raw().path(field.name()), type.asText(), place);
        if (!value.isString() || value.content().length > WireStrings.MAX_SHORT_BYTES) {
            throw BadInput.at(place, "must be a string of at most %d bytes".formatted(WireStrings.MAX_SHORT_BYTES));
        }
        return properties.with(property, value.content());
    }

    private static MessageProperties read(JsonInput given) {
        JsonNode types = given.has(TYPES) ? given.get(TYPES).raw() : Json.object();
        MessageProperties properties = MessageProperties.NONE;
        for (MessageProperty property : MessageProperty.values()) {
            if (given.raw().hasNonNull(Json.label(property))) {
                properties = switch (property) {
                    case HEADERS ->
                        properties.withHeaders(TableJson.read(
                                given.raw().path(HEADERS.name()),
                                types.path(HEADERS.name()),
                                given.placeOf(HEADERS.name())));
                    case DELIVERY_MODE -> properties.withDeliveryMode(given.get(DELIVERY_MODE));
                    case PRIORITY -> properties.withPriority(given.get(PRIORITY));
                    case TIMESTAMP -> properties.withTimestamp(given.get(TIMESTAMP));
                    default -> withProperty(properties, property, given, types);
                };
            }
        }
        return properties;
    }

    private static Map<MessageProperty, ApiField<String>> textFields() {
        Map<MessageProperty, ApiField<String>> texts = new EnumMap<>(MessageProperty.class);
        EnumSet.complementOf(EnumSet.of(
                        MessageProperty.HEADERS,
                        MessageProperty.DELIVERY_MODE,
                        MessageProperty.PRIORITY,
                        MessageProperty.TIMESTAMP))
                .forEach(property -> texts.put(property, ApiField.shortText(Json.label(property), "As in AMQP")));
        return texts;
    }

    private static ApiField<MessageProperties> describedProperties() {
        List<ApiField<?>> fields = new ArrayList<>(List.of(HEADERS, DELIVERY_MODE, PRIORITY, TIMESTAMP, TYPES));
        fields.addAll(TEXT_FIELDS.values());
        ApiField<MessageProperties> field =
                ApiField.object("properties", "The message's AMQP properties").map((given, place) -> read(given));
        field.schema().setAll(ApiField.schemaOf(fields));
        return field.orElse(MessageProperties.NONE);
    }
}
