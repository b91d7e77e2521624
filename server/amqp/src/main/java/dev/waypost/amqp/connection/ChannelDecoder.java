package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.amqp.wire.CommandDecoder;
import dev.waypost.amqp.wire.Frame;
import dev.waypost.amqp.wire.MethodReader;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the frames on a connection's channels into commands for the engine. It tracks which channels are open, and
 * which are in the middle of a publish.
 */
final class ChannelDecoder {
    private static final int MAX_HELD_BYTES = 32 << 20;
    private static final int STATE_BYTES = 64;

    private final AmqpLimits limits;
    private final int channelMax;
    private final CommandSubmitter submitter;
    private final Int2ObjectHashMap<ChannelState> states = new Int2ObjectHashMap<>();
    private long heldBytes;
    private int expectedBytes;

    ChannelDecoder(AmqpLimits limits, int channelMax, CommandSubmitter submitter) {
        this.limits = limits;
        this.channelMax = channelMax;
        this.submitter = submitter;
    }

    /** What the channels and their unfinished messages take in memory. */
    long heldBytes() {
        return heldBytes + (long) states.size() * STATE_BYTES;
    }

    /** How many more bytes of memory the message of the latest content frame needs to be completed. */
    int expectedBytes() {
        return expectedBytes;
    }

    /** The id of the method that a close names if this frame is refused. */
    int methodIdOf(Frame frame) {
        ChannelState state = states.get(frame.channel());
        return state != null && state.content != null ? AmqpMethod.BASIC_PUBLISH.id() : frame.methodId();
    }

    /**
     * A refusal that closes the connection is thrown. A refusal that closes only the channel is sent through the
     * engine, so that it follows the answers to earlier commands.
     */
    void accept(Frame frame) {
        int number = frame.channel();
        ChannelState state = states.get(number);
        if (state == null || state.closing) {
            acceptWhileClosed(frame, state);
            return;
        }
        try {
            acceptWhileOpen(frame, state);
        } catch (Refusal refusal) {
            if (refusal.code().endsConnection()) {
                throw refusal;
            }
            submitter.add(new Command(number, methodIdOf(frame), false, new Request.Refuse(refusal)), 0);
            closing(number);
        }
    }

    /** From now on the channel's frames are ignored, except for close and close-ok. */
    void closing(int number) {
        ChannelState state = states.get(number);
        if (state != null) {
            state.closing = true;
            heldBytes -= state.heldBytes;
            state.heldBytes = 0;
            state.content = null;
            expectedBytes = 0;
        }
    }

    void closed(int number) {
        ChannelState state = states.get(number);
        if (state != null && state.closing) {
            states.remove(number);
        }
    }

    private void acceptWhileOpen(Frame frame, ChannelState state) {
        if (state.content != null) {
            boolean complete = state.content.accept(frame, limits, submitter);
            setHeldBytes(state, complete ? 0 : state.content.heldBytes());
            expectedBytes = state.content.expectedBytes();
            state.content = complete ? null : state.content;
            return;
        }
        if (frame.type() != Frame.METHOD) {
            throw ReplyCode.UNEXPECTED_FRAME.because("expected method frame, got non method frame instead");
        }
        MethodReader fields = new MethodReader(frame.payload(), limits.maxHeaderNesting());
        switch (fields.method()) {
            case BASIC_PUBLISH -> state.content = new ContentAssembler(frame.channel(), fields);
            case CHANNEL_OPEN -> submit(frame, new Request.OpenChannel());
            case CHANNEL_CLOSE -> close(frame);
            default ->
                submitter.add(
                        CommandDecoder.read(frame.channel(), fields),
                        frame.payload().limit());
        }
    }

    /** When both sides close at once, each side's close and close-ok may arrive after the channel has gone. */
    private void acceptWhileClosed(Frame frame, @Nullable ChannelState state) {
        int methodId = frame.methodId();
        if (methodId == AmqpMethod.CHANNEL_OPEN.id()) {
            open(frame);
        } else if (methodId == AmqpMethod.CHANNEL_CLOSE.id()) {
            close(frame);
        } else if (methodId == AmqpMethod.CHANNEL_CLOSE_OK.id()) {
            closed(frame.channel());
        } else if (state == null) {
            throw ReplyCode.CHANNEL_ERROR.because("expected 'channel.open'");
        }
    }

    private void open(Frame frame) {
        if (!states.containsKey(frame.channel()) && states.size() >= channelMax) {
            throw ReplyCode.NOT_ALLOWED.because(
                    "number of channels opened (%d) has reached the negotiated channel_max (%d)"
                            .formatted(states.size(), channelMax));
        }
        states.put(frame.channel(), new ChannelState());
        submit(frame, new Request.OpenChannel());
    }

    private void close(Frame frame) {
        closing(frame.channel());
        submit(frame, new Request.CloseChannel());
    }

    private void submit(Frame frame, Request request) {
        submitter.add(new Command(frame.channel(), frame.methodId(), true, request), 0);
    }

    private void setHeldBytes(ChannelState state, int bytes) {
        heldBytes += bytes - state.heldBytes;
        state.heldBytes = bytes;
        if (heldBytes > MAX_HELD_BYTES) {
            throw ReplyCode.RESOURCE_ERROR.because(
                    "unfinished messages on this connection's channels hold more than " + MAX_HELD_BYTES + " bytes");
        }
    }

    private static final class ChannelState {
        boolean closing;

        @Nullable
        ContentAssembler content;

        int heldBytes;
    }
}
