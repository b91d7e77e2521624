package dev.waypost.cli.terminal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads and writes JSON trees. The output is ASCII, so that it is safe to show and reads the same in any locale. */
public final class JsonTrees {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private JsonTrees() {}

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    public static ArrayNode array() {
        return MAPPER.createArrayNode();
    }

    public static JsonNode of(Object value) {
        return MAPPER.valueToTree(value);
    }

    /** Empty input gives a missing node. */
    public static JsonNode parse(byte[] bytes) throws IOException {
        return MAPPER.readTree(bytes);
    }

    public static String text(JsonNode json) {
        return write(MAPPER.writer(), json);
    }

    public static String indented(JsonNode json) {
        return write(MAPPER.writerWithDefaultPrettyPrinter(), json);
    }

    /** A field as a person reads it: a text without quotes, and nothing for null. */
    public static String field(JsonNode json, String name) {
        JsonNode value = json.path(name);
        if (value.isContainerNode()) {
            return value.isEmpty() ? "" : value.toString();
        }
        return value.asText("");
    }

    /** 0 if the field is missing. */
    public static long longField(JsonNode json, String name) {
        return json.path(name).asLong();
    }

    /** A field of milliseconds, in words. */
    public static String duration(JsonNode json, String name) {
        return json.hasNonNull(name) ? DisplayFormat.duration(json.get(name).asLong()) : "";
    }

    private static String write(ObjectWriter writer, JsonNode json) {
        try {
            return writer.writeValueAsString(json);
        } catch (JsonProcessingException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }
}
