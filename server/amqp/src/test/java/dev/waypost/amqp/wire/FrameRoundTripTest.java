package dev.waypost.amqp.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.message.WireStrings;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;

class FrameRoundTripTest {
    private static final int FRAME_MAX = 4096;

    @Property(tries = 300)
    void framesReadBackAsWrittenWhereverTheStreamIsCut(
            @ForAll @IntRange(max = 65_535) int channel,
            @ForAll @CharRange(from = ' ', to = '힣') @StringLength(max = 85) String text,
            @ForAll long number,
            @ForAll @IntRange(max = 20_000) int bodyBytes,
            @ForAll @IntRange(min = 1, max = 5000) int bytesPerRead) {
        byte[] content = new byte[bodyBytes];
        new Random(number).nextBytes(content);
        byte[] stream = written(out -> {
            out.method(channel, AmqpMethod.BASIC_DELIVER)
                    .text(text)
                    .longNumber(number)
                    .bit(true)
                    .end();
            out.body(channel, ByteBuffer.wrap(content));
            out.heartbeat();
        });

        List<Frame> frames = read(stream, bytesPerRead);

        MethodReader fields = new MethodReader(frames.get(0).payload(), 1);
        assertThat(fields.method()).isEqualTo(AmqpMethod.BASIC_DELIVER);
        assertThat(fields.text()).isEqualTo(text);
        assertThat(fields.longNumber()).isEqualTo(number);
        assertThat(fields.bits().at(0)).isTrue();
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        for (Frame part : frames.subList(1, frames.size() - 1)) {
            assertThat(part.channel()).isEqualTo(channel);
            assertThat(part.payload().remaining()).isBetween(1, FRAME_MAX - Frame.OVERHEAD_BYTES);
            joined.writeBytes(WireStrings.copy(part.payload()));
        }
        assertThat(joined.toByteArray()).isEqualTo(content);
        assertThat(frames.get(frames.size() - 1).type()).isEqualTo(Frame.HEARTBEAT);
    }

    private static byte[] written(Consumer<FrameWriter> writing) {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        Consumer<ByteBuf> collect = buffer -> {
            stream.writeBytes(ByteBufUtil.getBytes(buffer));
            buffer.release();
        };
        FrameWriter out = new FrameWriter(UnpooledByteBufAllocator.DEFAULT, collect);
        out.setFrameMax(FRAME_MAX);
        writing.accept(out);
        collect.accept(out.take());
        return stream.toByteArray();
    }

    private static List<Frame> read(byte[] stream, int bytesPerRead) {
        List<Frame> frames = new ArrayList<>();
        ByteBuffer in = ByteBuffer.wrap(stream, 0, 0);
        while (in.limit() < stream.length) {
            in.limit(Math.min(stream.length, in.limit() + bytesPerRead));
            for (Frame next = Frame.read(in, FRAME_MAX); next != null; next = Frame.read(in, FRAME_MAX)) {
                frames.add(next);
            }
        }
        return frames;
    }
}
