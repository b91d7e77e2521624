package dev.waypost.http.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.std.JsonNodeDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;

/** Makes, reads and writes JSON trees. */
public final class Json {
    private static final int MAX_NESTING = 100;
    /** A tree takes many times the memory of its text, so its size needs a limit of its own. */
    private static final ObjectMapper MAPPER = mapper(200_000);

    private static final int MAX_FILE_TOKENS = 3_000_000;
    private static final int MAX_SHARED_NAMES = 1000;
    private static final String DUPLICATE = "Duplicate field";
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private Json() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    public static ArrayNode array() {
        return JsonNodeFactory.instance.arrayNode();
    }

    public static <T> ArrayNode array(Iterable<T> items, Function<? super T, ? extends JsonNode> render) {
        ArrayNode array = array();
        items.forEach(item -> array.add(render.apply(item)));
        return array;
    }

    public static ArrayNode texts(Iterable<String> texts) {
        return array(texts, TextNode::valueOf);
    }

    /** How JSON names an enum's constant. */
    public static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** ISO 8601 in UTC, always with milliseconds. */
    public static String time(long epochMillis) {
        return TIME.format(Instant.ofEpochMilli(epochMillis));
    }

    /** Empty input gives the missing node. */
    public static JsonNode parse(byte[] bytes) {
        return parse(MAPPER, bytes);
    }

    /**
     * Parses a definitions file, which may be far larger than other requests. Of two fields with the same name the
     * first wins, as in RabbitMQ.
     *
     * @param onRepeat gets the name and the line of each repeated field
     */
    public static JsonNode parseFile(byte[] bytes, ObjIntConsumer<String> onRepeat) {
        JsonNodeDeserializer keepingFirst = new JsonNodeDeserializer() {
            @Override
            protected void _handleDuplicateField(
                    JsonParser parser,
                    DeserializationContext context,
                    JsonNodeFactory nodes,
                    String name,
                    ObjectNode object,
                    JsonNode first,
                    JsonNode later) {
                object.set(name, first);
                onRepeat.accept(name, parser.currentLocation().getLineNr());
            }
        };
        ObjectMapper mapper = mapper(MAX_FILE_TOKENS).disable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
        return parse(mapper.registerModule(new SimpleModule().addDeserializer(JsonNode.class, keepingFirst)), bytes);
    }

    /** Estimates the heap that the tree of {@link #parseFile} would take, without building the tree. */
    public static long treeBytes(byte[] bytes) {
        long total = 0;
        Set<String> sharedNames = new HashSet<>();
        ObjectMapper mapper = mapper(MAX_FILE_TOKENS).disable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
        try (JsonParser parser = mapper.createParser(bytes)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                total += switch (token) {
                    case START_OBJECT, START_ARRAY -> 112;
                    case END_OBJECT, END_ARRAY -> 0;
                    // Fields of one name share its string. A new name also costs a warning, if it is unknown.
                    case FIELD_NAME -> sharedNames.contains(parser.currentName()) ? 40 : 400;
                    case VALUE_STRING -> 48 + parser.getTextLength();
                    default -> 16;
                };
                if (token == JsonToken.FIELD_NAME && sharedNames.size() < MAX_SHARED_NAMES) {
                    sharedNames.add(parser.currentName());
                }
            }
        } catch (IOException malformed) {
            // The tree ends here too, and parseFile says why.
        }
        return total;
    }

    private static JsonNode parse(ObjectMapper mapper, byte[] bytes) {
        try {
            return mapper.readTree(bytes);
        } catch (StreamConstraintsException tooMuch) {
            throw new BadInput(
                    "the JSON is nested deeper than %d, has more than %d tokens, or an overlong name or number"
                            .formatted(
                                    MAX_NESTING,
                                    mapper.getFactory().streamReadConstraints().getMaxTokenCount()));
        } catch (JsonProcessingException malformed) {
            throw new BadInput(describe(malformed));
        } catch (IOException notUnicode) {
            throw new BadInput("not valid JSON: the text is not Unicode");
        }
    }

    public static byte[] bytes(JsonNode node) {
        try {
            return MAPPER.writeValueAsBytes(node);
        } catch (JsonProcessingException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private static ObjectMapper mapper(int maxTokens) {
        return new ObjectMapper(JsonFactory.builder()
                        .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                        .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                        .streamReadConstraints(StreamReadConstraints.builder()
                                .maxNestingDepth(MAX_NESTING)
                                .maxTokenCount(maxTokens)
                                .maxStringLength(Integer.MAX_VALUE)
                                .build())
                        // A message's headers are as deep as max-header-nesting lets them be.
                        .streamWriteConstraints(StreamWriteConstraints.builder()
                                .maxNestingDepth(Integer.MAX_VALUE)
                                .build())
                        .build())
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    }

    /** Jackson's own message is not passed on, because it quotes the input, which may hold a password. */
    private static String describe(JsonProcessingException malformed) {
        StringBuilder message = new StringBuilder("not valid JSON");
        JsonLocation at = malformed.getLocation();
        if (at != null) {
            message.append(" at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr()));
        }
        if (malformed.getProcessor() instanceof JsonParser parser) {
            String pointer = parser.getParsingContext().pathAsPointer().toString();
            if (!pointer.isEmpty()) {
                message.append(", near '%s'"
                        .formatted(pointer.substring(1)
                                .replaceAll("/(\\d+)(?=/|$)", "[$1]")
                                .replace('/', '.')));
            }
        }
        if (malformed instanceof JsonEOFException) {
            message.append(": it ends too soon");
        } else if (malformed.getOriginalMessage().startsWith(DUPLICATE)) {
            message.append(": the field is there twice");
        } else {
            message.append(": look for a missing or extra comma or bracket, a comment, or text without double quotes");
        }
        return message.toString();
    }
}
