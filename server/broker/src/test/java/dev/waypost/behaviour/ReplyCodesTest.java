package dev.waypost.behaviour;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.properties;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Programs match on these codes, texts and ids. */
class ReplyCodesTest {
    private static final String Q = "queue 'q' in vhost '/'";
    private static final String X = "exchange 'x' in vhost '/'";

    @RegisterExtension
    final TestBroker broker = new TestBroker();

    static Stream<Arguments> declarations() {
        return Stream.of(
                refused(404, 50, 10, "no queue 'n' in vhost '/'", c -> c.queueDeclarePassive("n")),
                refused(404, 40, 10, "no exchange 'n' in vhost '/'", c -> c.exchangeDeclarePassive("n")),
                refused(404, 50, 20, "no exchange 'n' in vhost '/'", c -> c.queueBind("q", "n", "")),
                refused(
                        403,
                        50,
                        10,
                        "queue name 'amq.q' contains reserved prefix 'amq.*'",
                        c -> declare(c, "amq.q", Map.of())),
                refused(
                        403,
                        40,
                        10,
                        "exchange name 'amq.x' contains reserved prefix 'amq.*'",
                        c -> c.exchangeDeclare("amq.x", "direct")),
                refused(403, 50, 20, "operation not permitted on the default exchange", c -> c.queueBind("q", "", "k")),
                refused(
                        403,
                        40,
                        20,
                        "deletion of system exchange 'amq.topic' in vhost '/' not allowed",
                        c -> c.exchangeDelete("amq.topic")),
                refused(406, 40, 10, "unknown exchange type 'odd'", c -> c.exchangeDeclare("n", "odd")),
                refused(
                        406,
                        40,
                        10,
                        "inequivalent arg 'type' for " + X + ": received 'topic' but current is 'direct'",
                        c -> c.exchangeDeclare("x", "topic")),
                refused(
                        406,
                        50,
                        10,
                        "inequivalent arg 'durable' for " + Q + ": received 'false' but current is 'true'",
                        c -> c.queueDeclare("q", false, false, false, null)),
                refused(
                        406,
                        50,
                        10,
                        "inequivalent arg 'x-message-ttl' for " + Q
                                + ": received the value '5' of type 'signedint' but current is none",
                        c -> declare(c, "q", Map.of("x-message-ttl", 5))),
                refused(
                        406,
                        50,
                        10,
                        "invalid arg 'x-message-ttl' for queue 'n' in vhost '/': {value_negative,-1}",
                        c -> declare(c, "n", Map.of("x-message-ttl", -1))),
                refused(
                        406,
                        50,
                        10,
                        "invalid arg 'x-overflow' for queue 'n' in vhost '/': invalid_overflow",
                        c -> declare(c, "n", Map.of("x-overflow", "spill"))),
                refused(
                        406,
                        50,
                        10,
                        "invalid property 'auto-delete' for queue 'n' in vhost '/'",
                        c -> c.queueDeclare("n", true, false, true, Map.of("x-queue-type", "quorum"))),
                refused(406, 50, 40, Q + " not empty", c -> c.queueDelete("q", false, true)),
                refused(406, 40, 20, X + " in use", c -> c.exchangeDelete("x", true)),
                refused(406, 50, 40, Q + " in use", c -> {
                    new RecordingConsumer(c, "q");
                    c.queueDelete("q", true, false);
                }));
    }

    static Stream<Arguments> publishing() {
        return Stream.of(
                refused(404, 60, 40, "no exchange 'n' in vhost '/'", c -> c.basicPublish("n", "", null, null)),
                refused(403, 60, 40, "cannot publish to internal " + X, c -> c.basicPublish("x", "", null, null)),
                refused(
                        406,
                        60,
                        40,
                        "user_id property set to 'eve' but authenticated user was 'guest'",
                        with(properties().userId("eve"))),
                refused(
                        406,
                        60,
                        40,
                        "invalid expiration 'soon': no_integer",
                        with(properties().expiration("soon"))),
                refused(
                        406,
                        60,
                        40,
                        "invalid message: {unacceptable_type_in_header,\"CC\",longstr}",
                        with(properties().headers(Map.of("CC", "q")))),
                refused(
                        406,
                        60,
                        40,
                        "fast reply consumer does not exist",
                        with(properties().replyTo("amq.rabbitmq.reply-to"))),
                refused(406, 90, 20, "channel is not transactional", Channel::txCommit),
                refused(406, 90, 10, "cannot switch from confirm to tx mode", c -> {
                    c.confirmSelect();
                    c.txSelect();
                }));
    }

    static Stream<Arguments> consuming() {
        return Stream.of(
                refused(404, 60, 20, "no queue 'n' in vhost '/'", c -> new RecordingConsumer(c, "n")),
                refused(404, 60, 70, "no queue 'n' in vhost '/'", c -> c.basicGet("n", true)),
                refused(406, 60, 80, "unknown delivery tag 7", c -> c.basicAck(7, false)),
                refused(
                        406,
                        60,
                        20,
                        "reply consumer cannot acknowledge",
                        c -> new RecordingConsumer(c, "amq.rabbitmq.reply-to")),
                refused(540, 60, 110, "requeue=false", c -> c.basicRecover(false)),
                refused(540, 60, 10, "prefetch_size!=0 (1)", c -> c.basicQos(1, 0, false)),
                refused(403, 60, 20, Q + " in exclusive use", c -> {
                    c.basicConsume("q", false, "", false, true, null, new DefaultConsumer(c));
                    new RecordingConsumer(c, "q");
                }),
                refused(530, 60, 20, "attempt to reuse consumer tag 't'", c -> {
                    c.basicConsume("q", false, "t", new DefaultConsumer(c));
                    // The client's own method would notice first.
                    c.rpc(new AMQP.Basic.Consume.Builder()
                            .queue("q")
                            .consumerTag("t")
                            .build());
                }));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource({"declarations", "publishing", "consuming"})
    void aWrongRequestIsRefusedInRabbitMqsWords(CloseReason expected, Action action) throws Exception {
        Channel channel = broker.channel();
        declare(channel, "q", Map.of());
        channel.exchangeDeclare("x", "direct", false, false, true, null);
        channel.queueBind("q", "x", "");
        send(channel, "q", "one");

        assertThat(closeReasonOf(channel, () -> action.runOn(channel))).isEqualTo(expected);
    }

    @Test
    void aStreamIsRefusedByName() throws Exception {
        Channel channel = broker.channel();

        assertThat(closeReasonOf(channel, () -> declare(channel, "q", Map.of("x-queue-type", "stream")))
                        .text())
                .contains("unsupported queue type 'stream'");
    }

    private static Action with(AMQP.BasicProperties.Builder properties) {
        return channel -> channel.basicPublish("", "q", properties.build(), null);
    }

    private static Arguments refused(int code, int classId, int methodId, String reason, Action action) {
        String name = switch (code) {
            case 403 -> "ACCESS_REFUSED";
            case 404 -> "NOT_FOUND";
            case 406 -> "PRECONDITION_FAILED";
            case 530 -> "NOT_ALLOWED";
            default -> "NOT_IMPLEMENTED";
        };
        return arguments(new CloseReason(code >= 500, code, name + " - " + reason, classId, methodId), action);
    }

    interface Action {
        void runOn(Channel channel) throws IOException;
    }
}
