package dev.waypost.input;

import static dev.waypost.fixture.Frames.body;
import static dev.waypost.fixture.Frames.closeChannel;
import static dev.waypost.fixture.Frames.consume;
import static dev.waypost.fixture.Frames.declareQueue;
import static dev.waypost.fixture.Frames.frame;
import static dev.waypost.fixture.Frames.header;
import static dev.waypost.fixture.Frames.method;
import static dev.waypost.fixture.Frames.openChannel;
import static dev.waypost.fixture.Frames.publish;
import static dev.waypost.fixture.Messages.declare;
import static dev.waypost.fixture.Messages.drain;
import static dev.waypost.fixture.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.Bytes;
import dev.waypost.fixture.Closure;
import dev.waypost.fixture.Frames;
import dev.waypost.fixture.RawClient;
import dev.waypost.fixture.TestBroker;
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
        Bytes none = new Bytes();
        return Stream.of(
                arguments(501, "unknown_frame", frame(9, 1, none)),
                arguments(
                        501,
                        "invalid_frame_end_marker",
                        new Bytes().octets(8, 0, 0).int32(0).octets(0)),
                arguments(
                        501,
                        "frame_too_large,4294967295",
                        new Bytes().octets(1, 0, 1).int32(-1)),
                arguments(
                        501,
                        "frame_too_large,131073",
                        new Bytes().octets(3, 0, 1).int32(RawClient.FRAME_MAX + 1)),
                arguments(501, "past the end of its frame", frame(1, 1, new Bytes().octets(0))),
                arguments(
                        501,
                        "past the end of its frame",
                        method(1, 50, 10, new Bytes().int16(0).octets(200))),
                arguments(
                        501,
                        "past the end of its frame",
                        method(1, 50, 10, new Bytes().int32(0).int32(-1))),
                arguments(
                        501,
                        "past the end of its table",
                        declareQueue("q", field('S').int32(Integer.MAX_VALUE))),
                arguments(501, "unknown field type 0x3f", declareQueue("q", field('?'))),
                arguments(
                        501,
                        "Malformed UTF-8",
                        method(1, 50, 30, new Bytes().int16(0).octets(1, 0xFF, 0))),
                arguments(501, "unknown method 99 of class 60", method(1, 60, 99, none)),
                arguments(501, "stray bytes", method(1, 90, 10, new Bytes().octets(1))),
                arguments(
                        501,
                        "longer than its header",
                        publish(1, "q").then(header(1, 1)).then(body(1, 2))),
                arguments(501, "a property runs past", publish(1, "q").then(header(1, 0, new Bytes().int16(0x8000)))),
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
                        method(1, 60, 40, new Bytes().int32(0).octets(2))));
    }

    static Stream<Arguments> framesThatEndTheChannel() {
        Bytes deepHeaders = new Bytes().int16(0x2000).sized(nested(65));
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
    void aBadFrameEndsItsConnectionAlone(int code, String reason, Bytes frames) throws Exception {
        Channel bystander = broker.channel();
        RawClient client = broker.raw().open();

        Closure closure = client.write(frames).awaitClosure();

        assertThat(closure.wholeConnection()).isTrue();
        assertThat(closure.code()).isEqualTo(code);
        assertThat(closure.text()).contains(reason);
        assertThat(client.write(method(0, 10, 51, new Bytes())).readToEnd()).isEmpty();
        assertCarriesOn(bystander);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("framesThatEndTheChannel")
    void aFrameBeyondALimitEndsItsChannelAlone(String reason, Bytes frames) throws Exception {
        RawClient client = broker.raw().open();

        Closure closure = client.write(frames).awaitClosure();

        assertThat(closure.wholeConnection()).isFalse();
        assertThat(closure.code()).isEqualTo(406);
        assertThat(closure.text()).contains(reason);
        client.write(method(1, 20, 41, new Bytes()).then(openChannel(1)).then(declareQueue("q", nested(64))));
        client.skipTo(50, 11);
    }

    @Test
    void aClientThatVanishesInMidMessageLeavesNothingQueued() throws Exception {
        Channel bystander = broker.channel();
        declare(bystander, "q", Map.of());
        Bytes cutOffFrame = new Bytes().octets(3, 0, 1).int32(100).octets(1);
        RawClient client = broker.raw().open().write(publish(1, "q").then(header(1, 1 << 20)));

        client.write(body(1, 100_000).repeated(3).then(cutOffFrame))
                .stopWriting()
                .readToEnd();

        assertCarriesOn(bystander);
    }

    @Test
    void aChannelThatBothSidesCloseAtOnceCanBeOpenedAgain() throws Exception {
        RawClient client = broker.raw().open().write(consume("missing", false).then(closeChannel(1)));

        assertThat(client.awaitClosure().code()).isEqualTo(404);
        client.write(method(1, 20, 41, new Bytes()));
        assertThat(client.read().is(20, 41)).isTrue();
        assertThat(client.write(openChannel(1)).read().is(20, 11)).isTrue();
        assertThat(client.write(declareQueue("q", new Bytes())).read().is(50, 11))
                .isTrue();
    }

    @Test
    void aCloseThatCrossesTheBrokersIsAnsweredOnce() throws Exception {
        RawClient client = broker.raw().open();
        assertThat(client.write(body(1, 1)).awaitClosure().code()).isEqualTo(505);

        client.write(Frames.closeConnection().repeated(100));

        assertThat(client.readToEnd()).isEqualTo(method(0, 10, 51, new Bytes()).toArray());
    }

    private static void assertCarriesOn(Channel bystander) throws IOException {
        declare(bystander, "q", Map.of());
        send(bystander, "q", "still here");
        assertThat(drain(bystander, "q")).containsExactly("still here");
    }

    private static Bytes field(char type) {
        return new Bytes().shortText("f").octets(type);
    }

    private static Bytes nested(int depth) {
        Bytes table = new Bytes();
        for (int level = 1; level < depth; level++) {
            table = field('F').sized(table);
        }
        return table;
    }
}
