package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.Commands;
import dev.waypost.amqp.wire.Fields;
import dev.waypost.amqp.wire.Frame;
import dev.waypost.amqp.wire.Method;
import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the frames on a connection's channels into commands for the engine. It tracks which channels are open, and
 * which are in the middle of a publish.
 */
final class Channels {
    private static final int MAX_HELD_BYTES = 32 << 20;
    private static final int STATE_BYTES = 64;

    private final AmqpLimits limits;
    private final int channelMax;
    private final Inflow inflow;
    private final Int2ObjectHashMap<State> states = new Int2ObjectHashMap<>();
    private long heldBytes;
    private int expectedBytes;

    Channels(AmqpLimits limits, int channelMax, Inflow inflow) {
        this.limits = limits;
        this.channelMax = channelMax;
        this.inflow = inflow;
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
    int originOf(Frame frame) {
        State state = states.get(frame.channel());
        return state != null && state.content != null ? Method.BASIC_PUBLISH.id() : frame.methodId();
    }

    /**
     * A refusal that closes the connection is thrown. A refusal that closes only the channel is sent through the
     * engine, so that it follows the answers to earlier commands.
     */
    void accept(Frame frame) {
        int number = frame.channel();
        State state = states.get(number);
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
            inflow.add(new Command(number, originOf(frame), false, new Request.Refuse(refusal)), 0);
            closing(number);
        }
    }

    /** From now on the channel's frames are ignored, except for close and close-ok. */
    void closing(int number) {
        State state = states.get(number);
        if (state != null) {
            state.closing = true;
            heldBytes -= state.heldBytes;
            state.heldBytes = 0;
            state.content = null;
            expectedBytes = 0;
        }
    }

    void closed(int number) {
        State state = states.get(number);
        if (state != null && state.closing) {
            states.remove(number);
        }
    }

    private void acceptWhileOpen(Frame frame, State state) {
        if (state.content != null) {
            boolean complete = state.content.accept(frame, limits, inflow);
            hold(state, complete ? 0 : state.content.heldBytes());
            expectedBytes = state.content.expectedBytes();
            state.content = complete ? null : state.content;
            return;
        }
        if (frame.type() != Frame.METHOD) {
            throw ReplyCode.UNEXPECTED_FRAME.because("expected method frame, got non method frame instead");
        }
        Fields fields = new Fields(frame.payload(), limits.maxHeaderNesting());
        switch (fields.method()) {
            case BASIC_PUBLISH -> state.content = new Content(frame.channel(), fields);
            case CHANNEL_OPEN -> submit(frame, new Request.OpenChannel());
            case CHANNEL_CLOSE -> close(frame);
            default ->
                inflow.add(
                        Commands.read(frame.channel(), fields), frame.payload().limit());
        }
    }

    /** When both sides close at once, each side's close and close-ok may arrive after the channel has gone. */
    private void acceptWhileClosed(Frame frame, @Nullable State state) {
        int methodId = frame.methodId();
        if (methodId == Method.CHANNEL_OPEN.id()) {
            open(frame);
        } else if (methodId == Method.CHANNEL_CLOSE.id()) {
            close(frame);
        } else if (methodId == Method.CHANNEL_CLOSE_OK.id()) {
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
        states.put(frame.channel(), new State());
        submit(frame, new Request.OpenChannel());
    }

    private void close(Frame frame) {
        closing(frame.channel());
        submit(frame, new Request.CloseChannel());
    }

    private void submit(Frame frame, Request request) {
        inflow.add(new Command(frame.channel(), frame.methodId(), true, request), 0);
    }

    private void hold(State state, int bytes) {
        heldBytes += bytes - state.heldBytes;
        state.heldBytes = bytes;
        if (heldBytes > MAX_HELD_BYTES) {
            throw ReplyCode.RESOURCE_ERROR.because(
                    "unfinished messages on this connection's channels hold more than " + MAX_HELD_BYTES + " bytes");
        }
    }

    private static final class State {
        boolean closing;

        @Nullable
        Content content;

        int heldBytes;
    }
}
