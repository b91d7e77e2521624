package dev.waypost.amqp.wire;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Encodes frames, many to a buffer, and passes each buffer on when it is full or is taken. */
public final class FrameWriter {
    private static final int FIRST_BUFFER_BYTES = 4 << 10;
    private static final int LATER_BUFFER_BYTES = 64 << 10;
    /** Enough for any method but {@code connection.start}, for which the buffer grows. */
    private static final int METHOD_BYTES = 1024;

    private final ByteBufAllocator allocator;
    private final Consumer<ByteBuf> full;
    private ByteBuf out = Unpooled.EMPTY_BUFFER;
    private int payloadAt;
    private int maxBodyBytes;
    /** The last short string is cached, since every delivery repeats its consumer's tag. */
    private String lastText = "";

    private byte[] lastTextBytes = WireStrings.encodeShort(lastText);

    public FrameWriter(ByteBufAllocator allocator, Consumer<ByteBuf> full) {
        this.allocator = allocator;
        this.full = full;
    }

    public void setFrameMax(int frameMax) {
        maxBodyBytes = frameMax - Frame.OVERHEAD_BYTES;
    }

    /** Returns the frames written since the last full buffer. The caller then owns them. */
    public ByteBuf take() {
        ByteBuf taken = out;
        out = Unpooled.EMPTY_BUFFER;
        return taken;
    }

    /** Like {@link #take}, for frames that will wait for the socket: a few bytes are copied out of a large buffer. */
    public ByteBuf takeCompact() {
        ByteBuf taken = take();
        if (taken.readableBytes() >= taken.writableBytes()) {
            return taken;
        }
        try {
            return allocator.ioBuffer(taken.readableBytes()).writeBytes(taken);
        } finally {
            taken.release();
        }
    }

    /** Begins a method's frame. Its fields follow, and then {@link #end}. */
    public FrameWriter method(int channel, AmqpMethod method) {
        begin(Frame.METHOD, channel, METHOD_BYTES);
        out.writeInt(method.id());
        return this;
    }

    public FrameWriter octet(int value) {
        out.writeByte(value);
        return this;
    }

    public FrameWriter bit(boolean value) {
        return octet(value ? 1 : 0);
    }

    public FrameWriter shortNumber(int value) {
        out.writeShort(value);
        return this;
    }

    /** An unsigned 32-bit number. A larger value is written as the maximum. */
    public FrameWriter count(long value) {
        out.writeInt((int) Math.min(value, 0xFFFF_FFFFL));
        return this;
    }

    public FrameWriter longNumber(long value) {
        out.writeLong(value);
        return this;
    }

    public FrameWriter text(String value) {
        if (!value.equals(lastText)) {
            lastTextBytes = WireStrings.encodeShort(value);
            lastText = value;
        }
        out.writeBytes(lastTextBytes);
        return this;
    }

    public FrameWriter longBytes(byte[] value) {
        out.writeInt(value.length).writeBytes(value);
        return this;
    }

    FrameWriter raw(ByteBuffer bytes) {
        out.writeBytes(bytes);
        return this;
    }

    public void end() {
        out.setInt(payloadAt - Integer.BYTES, out.writerIndex() - payloadAt).writeByte(Frame.END);
    }

    /** Closes a channel, or, on channel 0, the connection. */
    public void close(int channel, Refusal refusal, int methodId) {
        method(channel, channel == 0 ? AmqpMethod.CONNECTION_CLOSE : AmqpMethod.CHANNEL_CLOSE)
                .shortNumber(refusal.code().number())
                .text(refusal.replyText())
                .count(Integer.toUnsignedLong(methodId))
                .end();
    }

    public void heartbeat() {
        begin(Frame.HEARTBEAT, 0, 0);
        end();
    }

    /** Writes the content header and the inline body. The body of a split message follows through {@link #body}. */
    public void content(int channel, Message message) {
        ByteBuffer properties = message.propertyBytes();
        begin(Frame.HEADER, channel, 2 * Short.BYTES + Long.BYTES + properties.remaining());
        shortNumber(AmqpMethod.BASIC_CLASS)
                .shortNumber(0)
                .longNumber(message.bodyBytes())
                .raw(properties)
                .end();
        body(channel, message.inlineBody());
    }

    public void body(int channel, ByteBuffer body) {
        while (body.hasRemaining()) {
            int size = Math.min(body.remaining(), maxBodyBytes);
            begin(Frame.BODY, channel, size);
            int end = body.limit();
            raw(body.limit(body.position() + size)).end();
            body.limit(end);
        }
    }

    private void begin(int type, int channel, int payloadBytes) {
        int neededBytes = payloadBytes + Frame.OVERHEAD_BYTES;
        if (out.writableBytes() < neededBytes) {
            ByteBuf filled = take();
            if (filled.isReadable()) {
                out = allocator.ioBuffer(Math.max(neededBytes, LATER_BUFFER_BYTES));
                full.accept(filled);
            } else {
                out = allocator.ioBuffer(Math.max(neededBytes, FIRST_BUFFER_BYTES));
            }
        }
        // The type, the channel, and the size that end() fills in.
        payloadAt = out.writeMedium(type << Short.SIZE | channel).writeInt(0).writerIndex();
    }
}
