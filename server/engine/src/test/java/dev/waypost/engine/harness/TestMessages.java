package dev.waypost.engine.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import java.util.List;

/** Short forms for the tables and messages that tests send. */
public final class TestMessages {
    private TestMessages() {}

    /** Takes names and values alternately. */
    public static FieldTable table(Object... fields) {
        FieldTable table = FieldTable.EMPTY;
        for (int i = 0; i < fields.length; i += 2) {
            table = table.with((String) fields[i], valueOf(fields[i + 1]));
        }
        return table;
    }

    public static Message message(String exchange, String routingKey, String body, FieldTable headers) {
        return Message.of(exchange, routingKey, MessageProperties.NONE.withHeaders(headers), body.getBytes(UTF_8));
    }

    /** A message with a {@code message_id}, straight to a queue. */
    public static Message messageWithId(String id, String queue, String body, FieldTable headers) {
        Message message = message("", queue, body, headers);
        return message.with(message.properties().with(MessageProperty.MESSAGE_ID, id));
    }

    private static FieldValue valueOf(Object value) {
        if (value instanceof Integer || value instanceof Long) {
            return FieldValue.of(((Number) value).longValue());
        }
        if (value instanceof Boolean flag) {
            return FieldValue.of(flag);
        }
        if (value instanceof List<?> elements) {
            return FieldValue.of(elements.stream().map(TestMessages::valueOf).toList());
        }
        return value instanceof String text ? FieldValue.of(text) : (FieldValue) value;
    }
}
