package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.FrameWriter;
import dev.waypost.amqp.wire.Method;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.message.Property;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.ByteArrayOutputStream;

/** Writes a client's frames, all on channel 1. */
final class Script {
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private final FrameWriter out = new FrameWriter(new UnpooledByteBufAllocator(false), this::keep);

    Script() {
        out.setFrameMax(4096);
        method(Method.CHANNEL_OPEN).text("").end();
    }

    FrameWriter method(Method method) {
        return out.method(1, method);
    }

    /** For a method that begins with a ticket and a name. */
    FrameWriter method(Method method, String name) {
        return method(method).shortNumber(0).text(name);
    }

    Script exchange(String name, String type, FieldTable arguments) {
        method(Method.EXCHANGE_DECLARE, name)
                .text(type)
                .octet(2)
                .longBytes(arguments.bytes())
                .end();
        return this;
    }

    Script queue(String name, FieldTable arguments) {
        method(Method.QUEUE_DECLARE, name).octet(2).longBytes(arguments.bytes()).end();
        return this;
    }

    Script bind(String queue, String exchange, String key, FieldTable arguments) {
        method(Method.QUEUE_BIND, queue)
                .text(exchange)
                .text(key)
                .octet(0)
                .longBytes(arguments.bytes())
                .end();
        return this;
    }

    Script consume(String queue, FieldTable arguments) {
        method(Method.BASIC_CONSUME, queue)
                .text(queue)
                .octet(0)
                .longBytes(arguments.bytes())
                .end();
        return this;
    }

    Script publish(String exchange, String key, FieldTable headers) {
        method(Method.BASIC_PUBLISH, exchange).text(key).bit(true).end();
        Properties properties =
                Properties.NONE.withHeaders(headers).withPriority(1).with(Property.MESSAGE_ID, "id");
        out.content(1, Message.of(exchange, key, properties, new byte[3]));
        return this;
    }

    /** Nacks every unacked delivery of the channel. */
    Script nack(boolean requeue) {
        method(Method.BASIC_NACK).longNumber(0).octet(requeue ? 3 : 1).end();
        return this;
    }

    Script pause() {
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
