package dev.waypost.http.amqp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import dev.waypost.http.fixture.HttpTestBroker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each AMQP method needs, and the texts of the refusals, are those of RabbitMQ's {@code rabbit_channel}. */
class AmqpPermissionsTest {
    private static final HttpTestBroker BROKER = new HttpTestBroker();
    private static final byte[] EMPTY = new byte[0];

    interface Step {
        void on(Channel channel) throws Exception;
    }

    record RequiredRight(String right, String kind, String name) {
        String refusal() {
            return "ACCESS_REFUSED - %s access to %s '%s' in vhost '/' refused for user 'ann'"
                    .formatted(right, kind, name);
        }
    }

    @BeforeEach
    void declareWhatTheMethodsUse() throws Exception {
        BROKER.user("ann", "");
        Channel admin = BROKER.channel();
        admin.queueDelete("q");
        admin.queueDeclare("q", true, false, false, Map.of());
        admin.exchangeDeclare("x", "direct");
        admin.exchangeDeclare("y", "direct");
        admin.getConnection().close();
    }

    @AfterAll
    static void stop() throws Exception {
        BROKER.stop();
    }

    static Stream<Arguments> methods() {
        RequiredRight readQ = new RequiredRight("read", "queue", "q");
        RequiredRight writeQ = new RequiredRight("write", "queue", "q");
        RequiredRight readX = new RequiredRight("read", "exchange", "x");
        RequiredRight writeX = new RequiredRight("write", "exchange", "x");
        RequiredRight writeY = new RequiredRight("write", "exchange", "y");
        return Stream.of(
                method(
                        "exchange.declare",
                        c -> c.exchangeDeclare("x", "direct"),
                        new RequiredRight("configure", "exchange", "x")),
                method(
                        "exchange.declare, with an alternate",
                        c -> c.exchangeDeclare("z", "direct", false, false, Map.of("alternate-exchange", "x")),
                        new RequiredRight("configure", "exchange", "z"),
                        new RequiredRight("read", "exchange", "z"),
                        writeX),
                method("exchange.declare, passive", c -> c.exchangeDeclarePassive("x")),
                method("exchange.delete", c -> c.exchangeDelete("x"), new RequiredRight("configure", "exchange", "x")),
                method("exchange.bind", c -> c.exchangeBind("y", "x", "k"), writeY, readX),
                method("exchange.unbind", c -> c.exchangeUnbind("y", "x", "k"), writeY, readX),
                method(
                        "queue.declare",
                        c -> c.queueDeclare("q", true, false, false, Map.of()),
                        new RequiredRight("configure", "queue", "q")),
                method(
                        "queue.declare, with dead letters",
                        c -> c.queueDeclare("d", true, false, false, Map.of("x-dead-letter-exchange", "x")),
                        new RequiredRight("configure", "queue", "d"),
                        new RequiredRight("read", "queue", "d"),
                        writeX),
                method("queue.declare, passive", c -> c.queueDeclarePassive("q")),
                method("queue.delete", c -> c.queueDelete("q"), new RequiredRight("configure", "queue", "q")),
                method(
                        "queue.delete, of none",
                        c -> c.queueDelete("none"),
                        new RequiredRight("configure", "queue", "none")),
                method("queue.bind", c -> c.queueBind("q", "x", "k"), writeQ, readX),
                method("queue.unbind", c -> c.queueUnbind("q", "x", "k"), writeQ, readX),
                method("queue.purge", c -> c.queuePurge("q"), readQ),
                method(
                        "queue.purge, of the last declared",
                        c -> {
                            c.queueDeclarePassive("q");
                            c.queuePurge("");
                        },
                        readQ),
                method("basic.publish", c -> c.basicPublish("x", "k", null, EMPTY), writeX),
                method(
                        "basic.publish, to the default exchange",
                        c -> c.basicPublish("", "q", null, EMPTY),
                        new RequiredRight("write", "exchange", "amq.default")),
                method(
                        "basic.publish, delayed",
                        c -> c.basicPublish("x", "k", headers(Map.of("x-deliver-in", 3_600_000)), EMPTY),
                        writeX),
                method(
                        "basic.publish, in a transaction",
                        c -> {
                            c.txSelect();
                            c.basicPublish("x", "k", null, EMPTY);
                            c.txCommit();
                        },
                        writeX),
                method("basic.get", c -> c.basicGet("q", true), readQ),
                method("basic.consume", c -> c.basicConsume("q", (tag, delivery) -> {}, tag -> {}), readQ),
                method(
                        "basic.consume, of direct replies",
                        c -> c.basicConsume("amq.rabbitmq.reply-to", true, (tag, delivery) -> {}, tag -> {})),
                method(
                        "control: cancel",
                        c -> control(c, "cancel", "x-message-id", "none"),
                        new RequiredRight("write", "exchange", "waypost.control")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("methods")
    void aMethodNeedsExactlyItsRights(String name, Step step, List<RequiredRight> needs) throws Exception {
        for (RequiredRight missing : needs) {
            grant(needs.stream().filter(need -> !need.equals(missing)).toList());
            assertThat(outcomeOf(step)).isEqualTo("403 " + missing.refusal());
        }
        grant(needs);
        assertThat(outcomeOf(step)).isEqualTo("allowed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"retry", "dead", "touch"})
    void aReceiptNeedsTheRightToReadItsQueueAndNoOther(String key) throws Exception {
        Channel admin = BROKER.channel();
        BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
        admin.basicConsume(
                "q", false, Map.of("x-receipts", true), (tag, delivery) -> deliveries.add(delivery), tag -> {});
        admin.basicPublish("", "q", null, EMPTY);
        Object receipt = deliveries.take().getProperties().getHeaders().get("x-receipt");
        RequiredRight read = new RequiredRight("read", "queue", "q");

        BROKER.permit("ann", "/", ".*", ".*", "");
        assertThat(outcomeOf(c -> control(c, key, "x-receipt", receipt))).isEqualTo("403 " + read.refusal());
        grant(List.of(read));
        assertThat(outcomeOf(c -> control(c, key, "x-receipt", receipt))).isEqualTo("allowed");
    }

    @Test
    void aCancelReachesOnlyTheExchangesThatItsSenderMayWriteTo() throws Exception {
        Channel admin = BROKER.channel();
        admin.queueBind("q", "x", "k");
        admin.queueBind("q", "y", "k");
        admin.confirmSelect();
        AMQP.BasicProperties delayed =
                headers(Map.of("x-deliver-in", 1000)).builder().messageId("m").build();
        grant(List.of(new RequiredRight("write", "exchange", "x")));
        admin.basicPublish("y", "k", delayed, EMPTY);
        admin.waitForConfirmsOrDie();

        assertThat(outcomeOf(c -> {
                    c.txSelect();
                    c.basicPublish("x", "k", delayed, EMPTY);
                    control(c, "cancel", "x-message-id", "m");
                    c.txCommit();
                }))
                .isEqualTo("allowed");
        admin.basicPublish("y", "k", headers(Map.of("x-deliver-in", 1001)), EMPTY);
        await().until(() -> admin.messageCount("q") >= 2);
        assertThat(List.of(admin.basicGet("q", true), admin.basicGet("q", true)))
                .extracting(got -> got.getEnvelope().getExchange())
                .containsOnly("y");
    }

    @Test
    void aRefusalDoesNotTellWhetherTheThingExists() throws Exception {
        grant(List.of());

        assertThat(outcomeOf(c -> c.basicGet("none", true)))
                .isEqualTo("403 " + new RequiredRight("read", "queue", "none").refusal());
        assertThat(outcomeOf(c -> c.basicPublish("none", "", null, EMPTY)))
                .isEqualTo("403 " + new RequiredRight("write", "exchange", "none").refusal());
    }

    @Test
    void aServerNamedQueueNeedsTheRightToItsName() throws Exception {
        BROKER.permit("ann", "/", "^q$", "", "");
        assertThat(outcomeOf(Channel::queueDeclare))
                .startsWith("403 ACCESS_REFUSED - configure access to queue 'amq.gen-");

        BROKER.permit("ann", "/", "^amq\\.gen", "", "");
        assertThat(outcomeOf(Channel::queueDeclare)).isEqualTo("allowed");
    }

    @Test
    void aVirtualHostNeedsAPermissionEvenOfAnAdministrator() {
        BROKER.api().put("/api/vhosts/closed", "").ok();
        BROKER.user("root", "administrator");

        assertThatThrownBy(() -> connect("root", "closed"))
                .rootCause()
                .hasMessageContaining(
                        "reply-code=530, reply-text=NOT_ALLOWED - access to vhost 'closed' refused for user 'root'");
    }

    @Test
    void aChangeReachesOpenChannelsAndEndsConsumersThatMayNoLongerRead() throws Exception {
        BROKER.permit("ann", "/", "", ".*", ".*");
        Connection connection = connect("ann", "/");
        Channel consuming = connection.createChannel();
        consuming.basicConsume("q", (tag, delivery) -> {}, tag -> {});
        Channel publishing = connection.createChannel();
        Step publish = c -> c.basicPublish("x", "k", null, EMPTY);
        assertThat(outcomeOf(publishing, publish)).isEqualTo("allowed");

        grant(List.of());
        await().until(() -> !consuming.isOpen());
        assertThat(consuming.getCloseReason()).hasMessageContaining(new RequiredRight("read", "queue", "q").refusal());
        assertThat(outcomeOf(publishing, publish))
                .isEqualTo("403 " + new RequiredRight("write", "exchange", "x").refusal());
    }

    @Test
    void deletingAUserClosesTheirConnections() throws Exception {
        grant(List.of());
        Connection connection = connect("ann", "/");
        BROKER.api().delete("/api/users/ann").ok();

        await().until(() -> !connection.isOpen());
        assertThat(connection.getCloseReason())
                .hasMessageContaining("reply-code=320")
                .hasMessageContaining("user 'ann' is deleted");
    }

    @Test
    void onlyAnImpersonatorPublishesUnderAnotherUserId() throws Exception {
        BROKER.permit("ann", "/", "", ".*", "");
        Step asBob = c -> c.basicPublish(
                "x", "k", new AMQP.BasicProperties.Builder().userId("bob").build(), EMPTY);
        assertThat(outcomeOf(asBob))
                .isEqualTo("406 PRECONDITION_FAILED - user_id property set to 'bob' but authenticated user was 'ann'");

        BROKER.user("ann", "impersonator");
        assertThat(outcomeOf(asBob)).isEqualTo("allowed");
    }

    private static Arguments method(String name, Step step, RequiredRight... needs) {
        return Arguments.of(name, step, List.of(needs));
    }

    private static AMQP.BasicProperties headers(Map<String, Object> headers) {
        return new AMQP.BasicProperties.Builder().headers(headers).build();
    }

    private static void control(Channel channel, String key, String header, Object value) throws IOException {
        channel.basicPublish("waypost.control", key, headers(Map.of(header, value)), EMPTY);
    }

    private static void grant(List<RequiredRight> needs) {
        UnaryOperator<String> pattern = right -> needs.stream()
                .filter(need -> need.right().equals(right))
                .map(need -> "^" + need.name() + "$")
                .collect(Collectors.joining("|"));
        BROKER.permit("ann", "/", pattern.apply("configure"), pattern.apply("write"), pattern.apply("read"));
    }

    private static Connection connect(String user, String virtualHost) throws Exception {
        return BROKER.connect(factory -> {
            factory.setUsername(user);
            factory.setPassword(HttpTestBroker.PASSWORD);
            factory.setVirtualHost(virtualHost);
        });
    }

    private static String outcomeOf(Step step) throws Exception {
        try (Connection connection = connect("ann", "/")) {
            return outcomeOf(connection.createChannel(), step);
        }
    }

    private static String outcomeOf(Channel channel, Step step) {
        Throwable thrown = catchThrowable(() -> {
            step.on(channel);
            // A publish has no answer, so its refusal shows at the next method.
            channel.basicQos(1);
        });
        if (thrown == null) {
            return "allowed";
        }
        AMQP.Channel.Close close = (AMQP.Channel.Close) channel.getCloseReason().getReason();
        return close.getReplyCode() + " " + close.getReplyText();
    }
}
