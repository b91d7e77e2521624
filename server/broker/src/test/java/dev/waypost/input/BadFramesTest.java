package dev.waypost.input;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.RawFrames.body;
import static dev.waypost.fixture.RawFrames.closeChannel;
import static dev.waypost.fixture.RawFrames.consume;
import static dev.waypost.fixture.RawFrames.declareQueue;
import static dev.waypost.fixture.RawFrames.frame;
import static dev.waypost.fixture.RawFrames.header;
import static dev.waypost.fixture.RawFrames.method;
import static dev.waypost.fixture.RawFrames.openChannel;
import static dev.waypost.fixture.RawFrames.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.RawClient;
import dev.waypost.fixture.RawFrames;
import dev.waypost.fixture.TestBroker;
import dev.waypost.fixture.WireBytes;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class BadFramesTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    static Stream<Arguments> framesThatEndTheConnection() {
        WireBytes none = new WireBytes();
        return Stream.of(
                arguments(501, "unknown_frame", frame(9, 1, none)),
                arguments(
                        501,
                        "invalid_frame_end_marker",
                        new WireBytes().octets(8, 0, 0).int32(0).octets(0)),
                arguments(
                        501,
                        "frame_too_large,4294967295",
                        new WireBytes().octets(1, 0, 1).int32(-1)),
                arguments(
                        501,
                        "frame_too_large,131073",
                        new WireBytes().octets(3, 0, 1).int32(RawClient.FRAME_MAX + 1)),
                arguments(501, "past the end of its frame", frame(1, 1, new WireBytes().octets(0))),
                arguments(
                        501,
                        "past the end of its frame",
                        method(1, 50, 10, new WireBytes().int16(0).octets(200))),
                arguments(
                        501,
                        "past the end of its frame",
                        method(1, 50, 10, new WireBytes().int32(0).int32(-1))),
                arguments(
                        501,
                        "past the end of its table",
                        declareQueue("q", field('S').int32(Integer.MAX_VALUE))),
                arguments(501, "unknown field type 0x3f", declareQueue("q", field('?'))),
                arguments(
                        501,
                        "Malformed UTF-8",
                        method(1, 50, 30, new WireBytes().int16(0).octets(1, 0xFF, 0))),
                arguments(501, "unknown method 99 of class 60", method(1, 60, 99, none)),
                arguments(501, "stray bytes", method(1, 90, 10, new WireBytes().octets(1))),
                arguments(
                        501,
                        "longer than its header",
                        publish(1, "q").then(header(1, 1)).then(body(1, 2))),
                arguments(
                        501, "a property runs past", publish(1, "q").then(header(1, 0, new WireBytes().int16(0x8000)))),
                arguments(503, "unimplemented method", method(1, 60, 60, none)),
                arguments(504, "expected 'channel.open'", publish(2, "q")),
                arguments(504, "second 'channel.open' seen", openChannel(1)),
                arguments(504, "unexpected method in connection state running", openChannel(0)),
                arguments(505, "expected method frame", body(1, 1)),
                arguments(505, "expected method frame", header(1, 1)),
                arguments(505, "expected content header", publish(1, "q").repeated(2)),
                arguments(
                        505,
                        "expected content body",
                        publish(1, "q").then(header(1, 1).repeated(2))),
                arguments(505, "type 8 on channel 1", frame(8, 1, none)),
                arguments(505, "type 3 on channel 0", body(0, 1)),
                arguments(
                        540,
                        "immediate=true",
                        method(1, 60, 40, new WireBytes().int32(0).octets(2))));
    }

    static Stream<Arguments> framesThatEndTheChannel() {
        WireBytes deepHeaders = new WireBytes().int16(0x2000).sized(nested(65));
        return Stream.of(
                arguments("max-message-size", publish(1, "q").then(header(1, (16 << 20) + 1))),
                arguments(
                        "size 18446744073709551615",
                        publish(1, "q").then(header(1, -1)).then(body(1, 9))),
                arguments("max-header-nesting 64", publish(1, "q").then(header(1, 0, deepHeaders))),
                arguments("max-header-nesting 64", declareQueue("q", nested(5000))));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("framesThatEndTheConnection")
    void aBadFrameEndsItsConnectionAlone(int code, String reason, WireBytes frames) throws Exception {
        Channel bystander = broker.channel();
        RawClient client = broker.raw().open();

        CloseReason closeReason = client.write(frames).awaitClose();

        assertThat(closeReason.wholeConnection()).isTrue();
        assertThat(closeReason.code()).isEqualTo(code);
        assertThat(closeReason.text()).contains(reason);
        assertThat(client.write(method(0, 10, 51, new WireBytes())).readToEnd()).isEmpty();
        assertCarriesOn(bystander);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("framesThatEndTheChannel")
    void aFrameBeyondALimitEndsItsChannelAlone(String reason, WireBytes frames) throws Exception {
        RawClient client = broker.raw().open();

        CloseReason closeReason = client.write(frames).awaitClose();

        assertThat(closeReason.wholeConnection()).isFalse();
        assertThat(closeReason.code()).isEqualTo(406);
        assertThat(closeReason.text()).contains(reason);
        client.write(method(1, 20, 41, new WireBytes()).then(openChannel(1)).then(declareQueue("q", nested(64))));
        client.skipTo(50, 11);
    }

    @Test
    void aClientThatVanishesInMidMessageLeavesNothingQueued() throws Exception {
        Channel bystander = broker.channel();
        declare(bystander, "q", Map.of());
        WireBytes cutOffFrame = new WireBytes().octets(3, 0, 1).int32(100).octets(1);
        RawClient client = broker.raw().open().write(publish(1, "q").then(header(1, 1 << 20)));

        client.write(body(1, 100_000).repeated(3).then(cutOffFrame))
                .stopWriting()
                .readToEnd();

        assertCarriesOn(bystander);
    }

    @Test
    void aChannelThatBothSidesCloseAtOnceCanBeOpenedAgain() throws Exception {
        RawClient client = broker.raw().open().write(consume("missing", false).then(closeChannel(1)));

        assertThat(client.awaitClose().code()).isEqualTo(404);
        client.write(method(1, 20, 41, new WireBytes()));
        assertThat(client.read().is(20, 41)).isTrue();
        assertThat(client.write(openChannel(1)).read().is(20, 11)).isTrue();
        assertThat(client.write(declareQueue("q", new WireBytes())).read().is(50, 11))
                .isTrue();
    }

    @Test
    void aCloseThatCrossesTheBrokersIsAnsweredOnce() throws Exception {
        RawClient client = broker.raw().open();
        assertThat(client.write(body(1, 1)).awaitClose().code()).isEqualTo(505);

        client.write(RawFrames.closeConnection().repeated(100));

        assertThat(client.readToEnd())
                .isEqualTo(method(0, 10, 51, new WireBytes()).toArray());
    }

    private static void assertCarriesOn(Channel bystander) throws IOException {
        declare(bystander, "q", Map.of());
        send(bystander, "q", "still here");
        assertThat(drain(bystander, "q")).containsExactly("still here");
    }

    private static WireBytes field(char type) {
        return new WireBytes().shortText("f").octets(type);
    }

    private static WireBytes nested(int depth) {
        WireBytes table = new WireBytes();
        for (int level = 1; level < depth; level++) {
            table = field('F').sized(table);
        }
        return table;
    }
}
