package dev.waypost.bench;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.LongStringHelper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * One AMQP channel on a blocking socket. It has no thread and allocates nothing for a delivery, so it takes a fraction
 * of the ordinary client's CPU time. A body must fit one frame.
 */
public final class MinimalAmqpClient implements AutoCloseable {
    private static final int FRAME_MAX = 128 * 1024;
    private static final int FRAME_HEADER_BYTES = 7;
    public static final int MAX_BODY_BYTES = FRAME_MAX - FRAME_HEADER_BYTES - 1;
    private static final int CHANNEL = 1;
    private static final int BASIC_DELIVER = AMQImpl.Basic.INDEX << 16 | AMQImpl.Basic.Deliver.INDEX;
    private static final int TIMEOUT_MILLIS = 60_000;

    private final Socket socket;
    private final ByteBuffer input;
    private int payloadStart;
    private int payloadBytes;

    /** Logs in as guest. The buffer must hold the largest frame that will arrive. */
    public MinimalAmqpClient(URI broker, int bufferBytes) throws IOException {
        socket = new Socket(broker.getHost(), broker.getPort());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        input = ByteBuffer.allocate(bufferBytes).flip();

        socket.getOutputStream().write(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1});
        expect(AMQP.Connection.Start.class);
        send(
                0,
                new AMQImpl.Connection.StartOk(
                        Map.of(), "PLAIN", LongStringHelper.asLongString("\0guest\0guest"), "en_US"));
        expect(AMQP.Connection.Tune.class);
        send(0, new AMQImpl.Connection.TuneOk(CHANNEL, FRAME_MAX, 0));
        send(0, new AMQP.Connection.Open.Builder().build());
        expect(AMQP.Connection.OpenOk.class);
        call(new AMQP.Channel.Open.Builder().build(), AMQP.Channel.OpenOk.class);
    }

    /** The frames of a persistent message. Its body is followed by one byte, which ends the last frame. */
    public static byte[] publishFrames(String exchange, String routingKey, byte[] body) throws IOException {
        return publishFrames(CHANNEL, exchange, routingKey, body.length, body);
    }

    /** The frames of a publish that announces {@code bodyBytes}, and carries only the first part of them. */
    public static byte[] publishFrames(int channel, String exchange, String routingKey, int bodyBytes, byte[] part)
            throws IOException {
        Method publish = new AMQP.Basic.Publish.Builder()
                .exchange(exchange)
                .routingKey(routingKey)
                .build();
        return encode(
                frameOf(channel, publish),
                MessageProperties.MINIMAL_PERSISTENT_BASIC.toFrame(channel, bodyBytes),
                Frame.fromBodyFragment(channel, ByteBuffer.wrap(part), 0, part.length));
    }

    public void write(byte[] frames, int length) throws IOException {
        socket.getOutputStream().write(frames, 0, length);
    }

    public void publish(String exchange, String routingKey, long number) throws IOException {
        socket.getOutputStream().write(publishFrames(exchange, routingKey, NumberBody.of(number)));
    }

    public <T extends Method> T call(Method request, Class<T> reply) throws IOException {
        send(CHANNEL, request);
        return expect(reply);
    }

    public void consume(String queue, int prefetch) throws IOException {
        call(new AMQP.Basic.Qos.Builder().prefetchCount(prefetch).build(), AMQP.Basic.QosOk.class);
        call(new AMQP.Basic.Consume.Builder().queue(queue).build(), AMQP.Basic.ConsumeOk.class);
    }

    /** Reads the next delivery, whose body must begin with this number. */
    public void receive(long number) throws IOException {
        if (readFrame() != AMQP.FRAME_METHOD || input.getInt(payloadStart) != BASIC_DELIVER) {
            throw new IOException("expected a delivery, but got " + decodeMethod());
        }
        if (readFrame() != AMQP.FRAME_HEADER || readFrame() != AMQP.FRAME_BODY) {
            throw new IOException("a delivery lacks its content");
        }
        if (input.getLong(payloadStart) != number) {
            throw new IOException("expected message %d, but got %d".formatted(number, input.getLong(payloadStart)));
        }
    }

    /** The channel's deliveries count from 1. */
    public void acknowledgeUpTo(long deliveries) throws IOException {
        send(CHANNEL, new AMQImpl.Basic.Ack(deliveries, true));
    }

    /** Whether bytes have been read from the socket that no call has consumed yet. */
    public boolean hasInput() {
        return input.hasRemaining();
    }

    public <T extends Method> T expect(Class<T> type) throws IOException {
        if (readFrame() != AMQP.FRAME_METHOD) {
            throw new IOException("expected %s, but got content".formatted(type.getSimpleName()));
        }
        Method method = decodeMethod();
        if (!type.isInstance(method)) {
            throw new IOException("expected %s, but got %s".formatted(type.getSimpleName(), method));
        }
        return type.cast(method);
    }

    @Override
    public void close() throws IOException {
        try (socket) {
            send(
                    0,
                    new AMQP.Connection.Close.Builder()
                            .replyCode(AMQP.REPLY_SUCCESS)
                            .build());
            expect(AMQP.Connection.CloseOk.class);
        }
    }

    private void send(int channel, Method method) throws IOException {
        socket.getOutputStream().write(encode(frameOf(channel, method)));
    }

    /** Returns the frame's type. Its payload stays in the buffer until the next call. */
    private int readFrame() throws IOException {
        fill(FRAME_HEADER_BYTES);
        payloadBytes = input.getInt(input.position() + 3);
        fill(FRAME_HEADER_BYTES + payloadBytes + 1);
        int type = input.get(input.position());
        payloadStart = input.position() + FRAME_HEADER_BYTES;
        input.position(payloadStart + payloadBytes + 1);
        return type;
    }

    private void fill(int bytes) throws IOException {
        if (bytes > input.capacity()) {
            throw new IOException("a frame of %d bytes does not fit the buffer".formatted(bytes));
        }
        while (input.remaining() < bytes) {
            input.compact();
            int read = socket.getInputStream().read(input.array(), input.position(), input.remaining());
            if (read < 0) {
                throw new EOFException("the broker closed the connection");
            }
            input.position(input.position() + read).flip();
        }
    }

    private Method decodeMethod() throws IOException {
        return AMQImpl.readMethodFrom(
                new DataInputStream(new ByteArrayInputStream(input.array(), payloadStart, payloadBytes)));
    }

    private static Frame frameOf(int channel, Method method) throws IOException {
        return ((com.rabbitmq.client.impl.Method) method).toFrame(channel);
    }

    private static byte[] encode(Frame... frames) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Frame frame : frames) {
            frame.writeTo(new DataOutputStream(bytes));
        }
        return bytes.toByteArray();
    }
}
