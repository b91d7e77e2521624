package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.amqp.wire.Frame;
import dev.waypost.amqp.wire.MethodReader;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Assembles a publish from its method, header and body frames. Memory is allocated as the bytes arrive, never for the
 * size that the header claims. A large body goes to the engine in parts, so at most one part is held.
 */
final class ContentAssembler {
    private static final int PUBLISH = AmqpMethod.BASIC_PUBLISH.id();

    /** The memory that the engine keeps for each part that it has stored. */
    private static final int STORED_PART_BYTES = 64;

    private final int channel;
    private final byte[] destination;
    private final boolean mandatory;
    private @Nullable MessageProperties properties;
    private long missingBytes;
    private boolean split;
    private int partCount;
    private @Nullable ByteBuffer collected;

    ContentAssembler(int channel, MethodReader publish) {
        this.channel = channel;
        this.destination = publish.skipTicket().destination();
        MethodReader.Bits bits = publish.bits();
        publish.end();
        this.mandatory = bits.at(0);
        if (bits.at(1)) {
            throw ReplyCode.NOT_IMPLEMENTED.because("immediate=true");
        }
    }

    /** The most memory that a body needs while it arrives: one part, and a frame that does not fit into that part. */
    static int bytesToReceive(long bodyBytes) {
        return (int) Math.min(bodyBytes, 2 * Message.MAX_PART_BYTES);
    }

    /** How much memory the rest of the body needs. */
    int expectedBytes() {
        return bytesToReceive(missingBytes);
    }

    int heldBytes() {
        return destination.length
                + partCount * STORED_PART_BYTES
                + (properties == null ? 0 : properties.sizeBytes())
                + (collected == null ? 0 : collected.capacity());
    }

    /** Takes the channel's next frame, and returns whether it completed the publish. */
    boolean accept(Frame frame, AmqpLimits limits, CommandSubmitter submitter) {
        ByteBuffer payload = frame.payload();
        if (properties == null) {
            properties = readHeader(frame, limits);
        } else if (frame.type() != Frame.BODY) {
            throw ReplyCode.UNEXPECTED_FRAME.because("expected content body, got non content body frame instead");
        } else if (payload.remaining() > missingBytes) {
            throw ReplyCode.FRAME_ERROR.because("the content body is longer than its header says");
        } else {
            missingBytes -= payload.remaining();
            if (split || missingBytes > 0 || collected != null) {
                payload = collect(payload, submitter);
            }
        }
        if (missingBytes > 0) {
            return false;
        }
        Message message = Message.of(destination, properties, payload);
        submitter.add(
                new Command(channel, PUBLISH, false, new Request.Publish(message, mandatory)), message.totalBytes());
        return true;
    }

    private MessageProperties readHeader(Frame frame, AmqpLimits limits) {
        if (frame.type() != Frame.HEADER) {
            throw ReplyCode.UNEXPECTED_FRAME.because(
                    "expected content header for class 60, got non content header frame instead");
        }
        ByteBuffer in = frame.payload();
        int classId = Short.toUnsignedInt(in.getShort());
        if (classId != AmqpMethod.BASIC_CLASS) {
            throw ReplyCode.UNEXPECTED_FRAME.because(
                    "expected content header for class 60, got one for class " + classId + " instead");
        }
        // The weight, which is unused.
        in.getShort();
        missingBytes = in.getLong();
        if (Long.compareUnsigned(missingBytes, limits.maxMessageBytes()) > 0) {
            throw limits.messageTooLarge(missingBytes);
        }
        split = missingBytes > Message.MAX_PART_BYTES;
        return MessageProperties.parse(WireStrings.take(in, in.remaining()), limits.maxHeaderNesting());
    }

    /** Buffers a body frame, and submits each full part of a split body. Returns a complete inline body. */
    private ByteBuffer collect(ByteBuffer payload, CommandSubmitter submitter) {
        while (payload.hasRemaining()) {
            int fitting = Math.min(
                    payload.remaining(), Message.MAX_PART_BYTES - (collected == null ? 0 : collected.position()));
            collected =
                    withRoomFor(fitting, payload.remaining() + missingBytes).put(WireStrings.take(payload, fitting));
            boolean last = missingBytes == 0 && !payload.hasRemaining();
            if (split && (last || collected.position() == Message.MAX_PART_BYTES)) {
                Request part = new Request.BodyPart(collected.flip(), partCount == 0 ? head() : null);
                submitter.add(new Command(channel, PUBLISH, false, part), collected.capacity());
                partCount++;
                collected = null;
            }
        }
        return missingBytes == 0 && collected != null ? collected.flip() : payload;
    }

    private Message head() {
        return Message.of(destination, Objects.requireNonNull(properties), ByteBuffer.allocate(0));
    }

    /** Grows the buffer by doubling, but never beyond the size of a part or of the rest of the body. */
    private ByteBuffer withRoomFor(int bytes, long bytesToCome) {
        if (collected == null) {
            return ByteBuffer.allocate(bytes);
        }
        if (collected.remaining() >= bytes) {
            return collected;
        }
        int size = collected.position();
        long capacity = size + Math.min(Math.max(bytes, size), bytesToCome);
        return ByteBuffer.allocate((int) Math.min(capacity, Message.MAX_PART_BYTES))
                .put(collected.flip());
    }
}
