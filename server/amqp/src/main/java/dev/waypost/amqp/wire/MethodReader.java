package dev.waypost.amqp.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Reads a method frame's fields in order. A truncated field throws {@link BufferUnderflowException}. */
public final class MethodReader {
    private final ByteBuffer in;
    private final int maxTableDepth;
    private final AmqpMethod method;

    public MethodReader(ByteBuffer payload, int maxTableDepth) {
        this.in = payload;
        this.maxTableDepth = maxTableDepth;
        this.method = AmqpMethod.of(payload.getInt());
    }

    public AmqpMethod method() {
        return method;
    }

    /** Skips the access ticket, which AMQP 0-9-1 keeps as a reserved field. */
    public MethodReader skipTicket() {
        in.getShort();
        return this;
    }

    public int unsignedShort() {
        return Short.toUnsignedInt(in.getShort());
    }

    public long unsignedInt() {
        return Integer.toUnsignedLong(in.getInt());
    }

    long longNumber() {
        return in.getLong();
    }

    public Bits bits() {
        return new Bits(in.get());
    }

    /** A flag that has its byte to itself. */
    boolean bit() {
        return bits().at(0);
    }

    public String text() {
        try {
            return UTF_8.newDecoder().decode(WireStrings.shortBytes(in)).toString();
        } catch (CharacterCodingException malformed) {
            throw ReplyCode.FRAME_ERROR.because("Malformed UTF-8 in shortstr");
        }
    }

    /** The name of a queue or an exchange, from which RabbitMQ drops line ends. */
    String name() {
        return text().replace("\r", "").replace("\n", "");
    }

    /** The encoded exchange and routing key of a publish, checked to be UTF-8. */
    public byte[] destination() {
        int start = in.position();
        skipText();
        skipText();
        byte[] destination = new byte[in.position() - start];
        in.get(start, destination);
        return destination;
    }

    /** On the path of every publish. Names are nearly always ASCII, which can be checked without a decoder. */
    private void skipText() {
        int start = in.position();
        for (int left = Byte.toUnsignedInt(in.get()); left > 0; left--) {
            if (in.get() < 0) {
                in.position(start);
                text();
                return;
            }
        }
    }

    public ByteBuffer longBytes() {
        return WireStrings.longBytes(in);
    }

    public FieldTable table() {
        return FieldTable.parse(longBytes(), maxTableDepth);
    }

    public void end() {
        if (in.hasRemaining()) {
            throw ReplyCode.FRAME_ERROR.because(method + " is followed by " + in.remaining() + " stray bytes");
        }
    }

    /** Up to eight flags that share a byte, the first in its lowest bit. */
    public record Bits(int packed) {
        public boolean at(int index) {
            return (packed >> index & 1) != 0;
        }
    }
}
