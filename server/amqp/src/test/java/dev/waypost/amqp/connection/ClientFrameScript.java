package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.amqp.wire.FrameWriter;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.ByteArrayOutputStream;

/** Writes a client's frames, all on channel 1. */
final class ClientFrameScript {
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private final FrameWriter out = new FrameWriter(new UnpooledByteBufAllocator(false), this::keep);

    ClientFrameScript() {
        out.setFrameMax(4096);
        method(AmqpMethod.CHANNEL_OPEN).text("").end();
    }

    FrameWriter method(AmqpMethod method) {
        return out.method(1, method);
    }

    /** For a method that begins with a ticket and a name. */
    FrameWriter method(AmqpMethod method, String name) {
        return method(method).shortNumber(0).text(name);
    }

    ClientFrameScript exchange(String name, String type, FieldTable arguments) {
        method(AmqpMethod.EXCHANGE_DECLARE, name)
                .text(type)
                .octet(2)
                .longBytes(arguments.bytes())
                .end();
        return this;
    }

    ClientFrameScript queue(String name, FieldTable arguments) {
        method(AmqpMethod.QUEUE_DECLARE, name)
                .octet(2)
                .longBytes(arguments.bytes())
                .end();
        return this;
    }

    ClientFrameScript bind(String queue, String exchange, String key, FieldTable arguments) {
        method(AmqpMethod.QUEUE_BIND, queue)
                .text(exchange)
                .text(key)
                .octet(0)
                .longBytes(arguments.bytes())
                .end();
        return this;
    }

    ClientFrameScript consume(String queue, FieldTable arguments) {
        method(AmqpMethod.BASIC_CONSUME, queue)
                .text(queue)
                .octet(0)
                .longBytes(arguments.bytes())
                .end();
        return this;
    }

    ClientFrameScript publish(String exchange, String key, FieldTable headers) {
        method(AmqpMethod.BASIC_PUBLISH, exchange).text(key).bit(true).end();
        MessageProperties properties =
                MessageProperties.NONE.withHeaders(headers).withPriority(1).with(MessageProperty.MESSAGE_ID, "id");
        out.content(1, Message.of(exchange, key, properties, new byte[3]));
        return this;
    }

    /** Nacks every unacked delivery of the channel. */
    ClientFrameScript nack(boolean requeue) {
        method(AmqpMethod.BASIC_NACK).longNumber(0).octet(requeue ? 3 : 1).end();
        return this;
    }

    ClientFrameScript pause() {
        out.heartbeat();
        return this;
    }

    byte[] frames() {
        keep(out.take());
        return written.toByteArray();
    }

    private void keep(ByteBuf full) {
        written.writeBytes(ByteBufUtil.getBytes(full));
        full.release();
    }
}
