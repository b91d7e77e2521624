package dev.waypost.amqp.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.amqp.wire.EventEncoder;
import dev.waypost.amqp.wire.Frame;
import dev.waypost.amqp.wire.FrameWriter;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.harness.SimulatedEngine;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Feeds frames to one open connection's channels and a real engine, and checks that the answers are well formed. */
final class SocketlessConnection implements ClientPeer {
    private static final int FRAME_MAX = 4096;
    private static final AmqpLimits LIMITS = new AmqpLimits(1 << 20, 8, 4, Duration.ZERO);

    private final SimulatedEngine broker = SimulatedEngine.started();
    private final CommandSubmitter submitter =
            new CommandSubmitter(this, broker::submit, MemoryAccount.unlimited(), () -> {});
    private final ChannelDecoder channels = new ChannelDecoder(LIMITS, LIMITS.maxChannels(), submitter);
    private final FrameWriter out = new FrameWriter(new UnpooledByteBufAllocator(false), this::readBack);
    private final List<Event> events = new ArrayList<>();
    private boolean isOpen = true;

    private SocketlessConnection() {
        out.setFrameMax(FRAME_MAX);
        submitter.submit(SimulatedEngine.LOGIN, AmqpMethod.NO_ID);
    }

    /**
     * Sends the frames, lets time pass and restarts the broker. A heartbeat stands for a pause of a minute.
     *
     * @return the engine's answers, and a refusal if the frames could not be read
     */
    static List<Event> replay(byte[] frames) {
        SocketlessConnection connection = new SocketlessConnection();
        connection.read(ByteBuffer.wrap(frames));
        connection.submitter.submit(new Request.Disconnect(true), AmqpMethod.NO_ID);
        connection.broker.runUntilIdle();
        connection.broker.advance(Duration.ofDays(1));
        connection.broker.crash();
        connection.broker.runUntilIdle();
        return connection.events;
    }

    @Override
    public void send(List<Output> outputs) {
        for (Output output : outputs) {
            events.add(output.event());
            if (output.event() instanceof Event.Refused refused) {
                out.close(output.channel(), refused.refusal(), output.correlation());
                channels.closing(output.channel());
                isOpen &= !refused.refusal().code().endsConnection();
            } else {
                EventEncoder.write(output, out);
            }
            if (output.correlation() == AmqpMethod.CHANNEL_CLOSE.id()) {
                channels.closed(output.channel());
            }
        }
        readBack(out.take());
    }

    @Override
    public boolean hasRoom() {
        // Bounded, because a consumer that feeds a dead-letter loop would never end.
        return events.size() < 1000;
    }

    @Override
    public void reserve(Message message) {}

    private void read(ByteBuffer in) {
        try {
            for (Frame frame = Frame.read(in, FRAME_MAX); frame != null && isOpen; frame = Frame.read(in, FRAME_MAX)) {
                if (frame.channel() == 0) {
                    broker.advance(Duration.ofMinutes(1));
                } else {
                    channels.accept(frame);
                    submitter.flush();
                    broker.runUntilIdle();
                }
            }
        } catch (Refusal refusal) {
            events.add(new Event.Refused(refusal));
        } catch (BufferUnderflowException truncated) {
            // The connection answers this with a frame error. The engine's threads must never throw it.
            if (Arrays.stream(truncated.getStackTrace())
                    .anyMatch(call -> call.getClassName().equals(SimulatedEngine.class.getName()))) {
                throw truncated;
            }
            events.add(new Event.Refused(ReplyCode.FRAME_ERROR.because("truncated")));
        }
    }

    private void readBack(ByteBuf written) {
        for (ByteBuffer in = written.nioBuffer(); in.hasRemaining(); ) {
            Frame frame = Frame.read(in, 128 << 10);
            assertThat(frame).as("a whole frame").isNotNull();
            if (frame.type() == Frame.HEADER) {
                MessageProperties.parse(
                        frame.payload().position(2 * Short.BYTES + Long.BYTES), LIMITS.maxHeaderNesting() + 3);
            }
        }
        written.release();
    }
}
