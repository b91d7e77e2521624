package dev.waypost.amqp.wire;

import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One frame. Its payload is a view of the socket's buffer, valid only until the next frame is read. */
public record Frame(int type, int channel, ByteBuffer payload) {
    public static final int METHOD = 1;
    public static final int HEADER = 2;
    public static final int BODY = 3;
    public static final int HEARTBEAT = 8;

    /** The type, the channel and the length before the payload, and the end marker after it. */
    static final int OVERHEAD_BYTES = 8;

    static final byte END = (byte) 0xCE;

    /**
     * Takes the next frame from the buffer, or returns null if it has not arrived in full. An invalid frame is refused
     * as soon as its header shows that, without waiting for the bytes that it claims.
     */
    public static @Nullable Frame read(ByteBuffer in, int frameMax) {
        int at = in.position();
        if (in.remaining() < OVERHEAD_BYTES - 1) {
            return null;
        }
        int type = Byte.toUnsignedInt(in.get(at));
        long size = Integer.toUnsignedLong(in.getInt(at + 3));
        if (type != METHOD && type != HEADER && type != BODY && type != HEARTBEAT) {
            throw ReplyCode.FRAME_ERROR.because("type %d: unknown_frame".formatted(type));
        }
        // RabbitMQ does not count the overhead here, and some clients rely on that.
        if (size > frameMax) {
            throw ReplyCode.FRAME_ERROR.because(
                    "type %d: {frame_too_large,%d,%d}".formatted(type, size, frameMax - OVERHEAD_BYTES));
        }
        if (in.remaining() < size + OVERHEAD_BYTES) {
            return null;
        }
        int endAt = at + (int) size + OVERHEAD_BYTES - 1;
        if (in.get(endAt) != END) {
            throw ReplyCode.FRAME_ERROR.because(
                    "type %d: {invalid_frame_end_marker,%d}".formatted(type, Byte.toUnsignedInt(in.get(endAt))));
        }
        in.position(endAt + 1);
        return new Frame(type, Short.toUnsignedInt(in.getShort(at + 1)), in.slice(endAt - (int) size, (int) size));
    }

    public boolean isPublish() {
        return methodId() == AmqpMethod.BASIC_PUBLISH.id();
    }

    /** Only for a frame that {@link #isPublish}. The frame may be malformed. */
    public boolean isPublishTo(String exchange) {
        ByteBuffer name = ByteBuffer.wrap(WireStrings.encodeShort(exchange));
        int nameAt = Integer.BYTES + Short.BYTES;
        return payload.limit() >= nameAt + name.limit()
                && payload.slice(nameAt, name.limit()).equals(name);
    }

    /** The size of the body that this frame announces; 0 unless it is a content header. */
    public long announcedBodyBytes() {
        int sizeAt = 2 * Short.BYTES;
        return type == HEADER && payload.limit() >= sizeAt + Long.BYTES ? payload.getLong(sizeAt) : 0;
    }

    /** The id of the method in this frame; {@link AmqpMethod#NO_ID} if it holds none. */
    public int methodId() {
        return type == METHOD && payload.limit() >= Integer.BYTES ? payload.getInt(0) : AmqpMethod.NO_ID;
    }
}
