package dev.waypost.engine.api.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable message, held in the form that the journal stores:
 *
 * <pre>
 * exchange, routing key (short strings) | length, properties | length, annotations | body
 * </pre>
 *
 * The first three are the bytes that arrived, and leave again by copying.
 */
public final class Message {
    public static final String ORDER_KEY = "x-order-key";

    /** The most of a body that one blob holds. A longer body is split into parts. */
    public static final int MAX_PART_BYTES = 128 << 10;

    private static final byte[] NO_BYTES = new byte[0];

    private final byte[] bytes;
    private final int propertiesAt;
    private final int annotationsAt;
    private final int bodyAt;
    private final MessageAnnotations annotations;
    private @Nullable MessageProperties properties;

    private Message(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        int keyAt = 1 + Byte.toUnsignedInt(bytes[0]);
        this.bytes = bytes;
        this.propertiesAt = keyAt + 1 + Byte.toUnsignedInt(bytes[keyAt]) + Integer.BYTES;
        this.annotationsAt = propertiesAt + in.getInt(propertiesAt - Integer.BYTES) + Integer.BYTES;
        this.bodyAt = annotationsAt + in.getInt(annotationsAt - Integer.BYTES);
        this.annotations = bodyAt == annotationsAt
                ? MessageAnnotations.NONE
                : MessageAnnotations.read(new Decoder(bytes, annotationsAt, bodyAt - annotationsAt));
    }

    /** Wraps the content of a message's blob, without copying it. */
    public static Message ofStored(byte[] bytes) {
        return new Message(bytes);
    }

    /** Copies all of a message's blob but its body. */
    public static Message withoutBody(ByteBuffer stored) {
        int keyAt = 1 + Byte.toUnsignedInt(stored.get(0));
        int end = keyAt + 1 + Byte.toUnsignedInt(stored.get(keyAt));
        // Skips the properties and the annotations.
        end += Integer.BYTES + stored.getInt(end);
        end += Integer.BYTES + stored.getInt(end);
        return new Message(WireStrings.copy(stored.slice(0, end)));
    }

    /**
     * A message as it arrives from the wire.
     *
     * @param destination the exchange and the routing key, as two short strings
     */
    public static Message of(byte[] destination, MessageProperties properties, ByteBuffer body) {
        return assemble(ByteBuffer.wrap(destination), properties, MessageAnnotations.NONE, body);
    }

    public static Message of(String exchange, String routingKey, MessageProperties properties, byte[] body) {
        return assemble(destination(exchange, routingKey), properties, MessageAnnotations.NONE, ByteBuffer.wrap(body));
    }

    /** The message as the journal stores it. The caller must not change the array. */
    public byte[] stored() {
        return bytes;
    }

    public String exchange() {
        return new String(bytes, 1, Byte.toUnsignedInt(bytes[0]), UTF_8);
    }

    public String routingKey() {
        int keyAt = 1 + Byte.toUnsignedInt(bytes[0]);
        return new String(bytes, keyAt + 1, Byte.toUnsignedInt(bytes[keyAt]), UTF_8);
    }

    /** The routing key, and then those from the headers CC and BCC. */
    public List<String> routingKeys() {
        return annotations.extraRoutingKeys().isEmpty()
                ? List.of(routingKey())
                : Stream.concat(Stream.of(routingKey()), annotations.extraRoutingKeys().stream())
                        .toList();
    }

    public MessageProperties properties() {
        if (properties == null) {
            properties = new MessageProperties(WireStrings.copy(propertyBytes()));
        }
        return properties;
    }

    public FieldTable headers() {
        return properties().headers();
    }

    public MessageAnnotations annotations() {
        return annotations;
    }

    public byte @Nullable [] orderKey() {
        return ArgumentReader.lenient(headers()).identifier(ORDER_KEY);
    }

    public @Nullable String orderKeyText() {
        byte[] key = orderKey();
        return key == null ? null : new String(key, UTF_8);
    }

    /** Its index entry, if it is stored in this blob. Order keys with the same hash are only kept in order together. */
    public IndexEntry entryAt(Extent blob) {
        byte[] key = orderKey();
        return new IndexEntry(
                blob,
                bodyBytes(),
                isSplit(),
                key == null ? IndexEntry.NO_KEY : IdHash.of(key).high());
    }

    /** The exchange and the routing key, as two short strings. */
    public ByteBuffer destinationBytes() {
        return ByteBuffer.wrap(bytes, 0, propertiesAt - Integer.BYTES);
    }

    public ByteBuffer propertyBytes() {
        return ByteBuffer.wrap(bytes, propertiesAt, annotationsAt - Integer.BYTES - propertiesAt);
    }

    /** Empty if the message {@link #isSplit}. */
    public ByteBuffer inlineBody() {
        return ByteBuffer.wrap(bytes, bodyAt, bytes.length - bodyAt);
    }

    /** Whether the body is in the blobs that {@link MessageAnnotations#parts} lists. */
    public boolean isSplit() {
        return bodyAt != annotationsAt && !annotations.parts().isEmpty();
    }

    public int partCount() {
        return annotations.parts().size();
    }

    public int bodyBytes() {
        return isSplit()
                ? annotations.parts().stream().mapToInt(Extent::sizeBytes).sum()
                : bytes.length - bodyAt;
    }

    /** The size of all of it, parts included. */
    public int totalBytes() {
        return bodyAt + bodyBytes();
    }

    /** About the heap that it takes without its body, counting what is kept both encoded and decoded. */
    public long headMemoryBytes() {
        MessageAnnotations.PendingRoute pendingRoute = annotations.pendingRoute();
        return 2L * bodyAt
                + 56L * annotations.extraRoutingKeys().size()
                + (pendingRoute == null ? 0 : 24L * pendingRoute.queueIds().size());
    }

    public Message with(MessageProperties changed) {
        return assemble(destinationBytes(), changed, annotations, inlineBody());
    }

    public Message with(MessageProperties changed, MessageAnnotations changedAnnotations) {
        return assemble(destinationBytes(), changed, changedAnnotations, inlineBody());
    }

    public Message withHeaders(FieldTable changed) {
        return changed.equals(headers()) ? this : with(properties().withHeaders(changed));
    }

    public Message redirected(String exchange, String routingKey, MessageAnnotations changedAnnotations) {
        return assemble(destination(exchange, routingKey), properties(), changedAnnotations, inlineBody());
    }

    /** The same message with its whole body in these parts. */
    public Message splitInto(List<Extent> parts) {
        return assemble(destinationBytes(), properties(), annotations.withParts(parts), ByteBuffer.wrap(NO_BYTES));
    }

    private static ByteBuffer destination(String exchange, String routingKey) {
        byte[] first = WireStrings.encodeShort(exchange);
        byte[] second = WireStrings.encodeShort(routingKey);
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .flip();
    }

    private static Message assemble(
            ByteBuffer destination, MessageProperties properties, MessageAnnotations annotations, ByteBuffer body) {
        byte[] annotationBytes = annotations.isEmpty() ? NO_BYTES : annotations.toBytes();
        int size = destination.remaining()
                + 2 * Integer.BYTES
                + properties.sizeBytes()
                + annotationBytes.length
                + body.remaining();
        Message message = new Message(ByteBuffer.allocate(size)
                .put(destination)
                .putInt(properties.sizeBytes())
                .put(properties.encoded())
                .putInt(annotationBytes.length)
                .put(annotationBytes)
                .put(body)
                .array());
        message.properties = properties;
        return message;
    }
}
