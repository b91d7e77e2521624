package dev.waypost.cli.migrate;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.SocketFrameHandler;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MigrationWrapper;
import dev.waypost.engine.api.message.WireStrings;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the AMQP client from decoding messages, which would change binary properties and the types of headers. Each
 * message that arrives is put into a {@link MigrationWrapper} before the client sees it. Waypost takes a wrapper as it
 * is; for another broker, it is unwrapped here on its way out.
 */
final class WrappingFrameHandler extends SocketFrameHandler {
    private static final int DELIVER = 60 << 16 | 60;
    private static final int GET_OK = 60 << 16 | 71;
    private static final int PUBLISH = 60 << 16 | 40;

    /** A content header has a class, a weight and the body's size before its properties. */
    private static final int PROPERTIES_AT = 12;

    private final BooleanSupplier unwraps;

    /** The exchange and routing key for the next content header. Only one of the channels carries messages. */
    private @Nullable ByteBuffer destination;

    /** The publish method, held back until the content header gives the original routing key. */
    private @Nullable Frame publish;

    WrappingFrameHandler(Socket socket, int frameMax, BooleanSupplier unwraps) throws IOException {
        super(socket, null, frameMax);
        this.unwraps = unwraps;
    }

    /** Unwraps the original message, without its body, from the properties of a delivery. */
    static Message headOf(AMQP.BasicProperties wrapper) {
        return MigrationWrapper.unwrap(
                (byte[]) requireNonNull(wrapper.getHeaders().get(MigrationWrapper.HEADER)), ByteBuffer.allocate(0));
    }

    /** A wrapper around a message with no exchange, routing key or properties. */
    static AMQP.BasicProperties emptyWrapper() {
        return new AMQP.BasicProperties.Builder()
                .headers(Map.of(MigrationWrapper.HEADER, new byte[2 + Short.BYTES]))
                .build();
    }

    @Override
    public @Nullable Frame readFrame() throws IOException {
        Frame frame = super.readFrame();
        if (frame != null && frame.getType() == AMQP.FRAME_METHOD) {
            readDestination(ByteBuffer.wrap(frame.getPayload()));
        } else if (frame != null && frame.getType() == AMQP.FRAME_HEADER && destination != null) {
            MessageProperties wrapper = MigrationWrapper.around(destination, propertiesIn(frame));
            destination = null;
            byte[] payload = withProperties(frame, Message.of("", "", wrapper, new byte[0]));
            return new Frame(frame.getType(), frame.getChannel(), payload);
        }
        return frame;
    }

    @Override
    public synchronized void writeFrame(Frame frame) throws IOException {
        if (frame.getType() == AMQP.FRAME_METHOD
                && ByteBuffer.wrap(frame.getPayload()).getInt() == PUBLISH
                && unwraps.getAsBoolean()) {
            publish = frame;
        } else if (frame.getType() == AMQP.FRAME_HEADER && publish != null) {
            FieldTable headers = MessageProperties.parse(propertiesIn(frame), 1).headers();
            Message head = MigrationWrapper.unwrap(
                    requireNonNull(ArgumentReader.lenient(headers).identifier(MigrationWrapper.HEADER)),
                    ByteBuffer.allocate(0));
            write(publish, withRoutingKey(publish, head));
            write(frame, withProperties(frame, head));
            publish = null;
        } else {
            super.writeFrame(frame);
        }
    }

    private void write(Frame original, byte[] payload) throws IOException {
        Frame changed = new Frame(original.getType(), original.getChannel());
        changed.getOutputStream().write(payload);
        super.writeFrame(changed);
    }

    private void readDestination(ByteBuffer in) {
        int method = in.getInt();
        if (method == DELIVER) {
            WireStrings.shortBytes(in); // The consumer tag.
        }
        if (method == DELIVER || method == GET_OK) {
            WireStrings.take(in, Long.BYTES + 1); // The delivery tag, and whether it is redelivered.
            destination = MigrationWrapper.takeDestination(in);
        }
    }

    private static ByteBuffer propertiesIn(Frame header) {
        return ByteBuffer.wrap(header.getPayload()).position(PROPERTIES_AT);
    }

    private static byte[] withProperties(Frame header, Message message) {
        byte[] payload = header.getPayload();
        return spliced(header, PROPERTIES_AT, payload.length, WireStrings.copy(message.propertyBytes()));
    }

    private static byte[] withRoutingKey(Frame publish, Message message) {
        ByteBuffer in = ByteBuffer.wrap(publish.getPayload()).position(Integer.BYTES + Short.BYTES);
        WireStrings.shortBytes(in); // The exchange.
        ByteBuffer key = message.destinationBytes();
        WireStrings.shortBytes(key);
        return spliced(publish, in.position(), in.limit() - 1, WireStrings.copy(key));
    }

    private static byte[] spliced(Frame frame, int start, int end, byte[] replacement) {
        byte[] payload = frame.getPayload();
        return ByteBuffer.allocate(payload.length - (end - start) + replacement.length)
                .put(payload, 0, start)
                .put(replacement)
                .put(payload, end, payload.length - end)
                .array();
    }
}
