package dev.waypost.engine.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.Wire;
import dev.waypost.store.codec.Decoder;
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
    /** The most of a body that one blob holds. A longer body is split into parts. */
    public static final int MAX_PART_BYTES = 128 << 10;

    private static final byte[] NO_BYTES = new byte[0];

    private final byte[] bytes;
    private final int propertiesAt;
    private final int notesAt;
    private final int bodyAt;
    private final Notes notes;
    private @Nullable Properties properties;

    private Message(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        int keyAt = 1 + Byte.toUnsignedInt(bytes[0]);
        this.bytes = bytes;
        this.propertiesAt = keyAt + 1 + Byte.toUnsignedInt(bytes[keyAt]) + Integer.BYTES;
        this.notesAt = propertiesAt + in.getInt(propertiesAt - Integer.BYTES) + Integer.BYTES;
        this.bodyAt = notesAt + in.getInt(notesAt - Integer.BYTES);
        this.notes = bodyAt == notesAt ? Notes.NONE : Notes.read(new Decoder(bytes, notesAt, bodyAt - notesAt));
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
        return new Message(Wire.copy(stored.slice(0, end)));
    }

    /**
     * A message as it arrives from the wire.
     *
     * @param destination the exchange and the routing key, as two short strings
     */
    public static Message of(byte[] destination, Properties properties, ByteBuffer body) {
        return assemble(ByteBuffer.wrap(destination), properties, Notes.NONE, body);
    }

    public static Message of(String exchange, String routingKey, Properties properties, byte[] body) {
        return assemble(destination(exchange, routingKey), properties, Notes.NONE, ByteBuffer.wrap(body));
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
        return notes.furtherKeys().isEmpty()
                ? List.of(routingKey())
                : Stream.concat(Stream.of(routingKey()), notes.furtherKeys().stream())
                        .toList();
    }

    public Properties properties() {
        if (properties == null) {
            properties = new Properties(Wire.copy(propertyBytes()));
        }
        return properties;
    }

    public FieldTable headers() {
        return properties().headers();
    }

    public Notes notes() {
        return notes;
    }

    /** The exchange and the routing key, as two short strings. */
    public ByteBuffer destinationBytes() {
        return ByteBuffer.wrap(bytes, 0, propertiesAt - Integer.BYTES);
    }

    public ByteBuffer propertyBytes() {
        return ByteBuffer.wrap(bytes, propertiesAt, notesAt - Integer.BYTES - propertiesAt);
    }

    /** Empty if the message {@link #isSplit}. */
    public ByteBuffer inlineBody() {
        return ByteBuffer.wrap(bytes, bodyAt, bytes.length - bodyAt);
    }

    /** Whether the body is in the blobs that {@link Notes#parts} lists. */
    public boolean isSplit() {
        return !notes.parts().isEmpty();
    }

    public int partCount() {
        return notes.parts().size();
    }

    public int bodyBytes() {
        return isSplit() ? notes.parts().stream().mapToInt(Extent::sizeBytes).sum() : bytes.length - bodyAt;
    }

    /** The size of all of it, parts included. */
    public int totalBytes() {
        return bodyAt + bodyBytes();
    }

    /** About the heap that it takes without its body, counting what is kept both encoded and decoded. */
    public long headMemoryBytes() {
        Notes.Hold hold = notes.hold();
        return 2L * bodyAt
                + 56L * notes.furtherKeys().size()
                + (hold == null ? 0 : 24L * hold.queueIds().size());
    }

    public Message with(Properties changed) {
        return assemble(destinationBytes(), changed, notes, inlineBody());
    }

    public Message with(Properties changed, Notes changedNotes) {
        return assemble(destinationBytes(), changed, changedNotes, inlineBody());
    }

    public Message withHeaders(FieldTable changed) {
        return changed.equals(headers()) ? this : with(properties().withHeaders(changed));
    }

    public Message redirected(String exchange, String routingKey, Notes changedNotes) {
        return assemble(destination(exchange, routingKey), properties(), changedNotes, inlineBody());
    }

    /** The same message with its whole body in these parts. */
    public Message splitInto(List<Extent> parts) {
        return assemble(destinationBytes(), properties(), notes.withParts(parts), ByteBuffer.wrap(NO_BYTES));
    }

    private static ByteBuffer destination(String exchange, String routingKey) {
        byte[] first = Wire.encodeShort(exchange);
        byte[] second = Wire.encodeShort(routingKey);
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .flip();
    }

    private static Message assemble(ByteBuffer destination, Properties properties, Notes notes, ByteBuffer body) {
        byte[] noteBytes = notes.isEmpty() ? NO_BYTES : notes.toBytes();
        int size = destination.remaining()
                + 2 * Integer.BYTES
                + properties.sizeBytes()
                + noteBytes.length
                + body.remaining();
        Message message = new Message(ByteBuffer.allocate(size)
                .put(destination)
                .putInt(properties.sizeBytes())
                .put(properties.encoded())
                .putInt(noteBytes.length)
                .put(noteBytes)
                .put(body)
                .array());
        message.properties = properties;
        return message;
    }
}
