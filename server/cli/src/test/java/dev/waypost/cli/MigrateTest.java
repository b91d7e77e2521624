package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import com.rabbitmq.client.impl.SocketFrameHandler;
import dev.waypost.bus.fixture.RabbitServer;
import dev.waypost.engine.api.message.WireStrings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Between a real RabbitMQ and Waypost, both ways. */
class MigrateTest {
    private static final BasicProperties PERSISTENT = MessageProperties.MINIMAL_PERSISTENT_BASIC;

    private static SmallSegmentBroker broker;
    private static Connection rabbitConnection;
    private static Endpoint rabbit;
    private static Endpoint waypost;

    private final String queue = "orders-ü-" + UUID.randomUUID();

    private record Endpoint(URI uri, Channel channel) {
        void declare(String queue, Map<String, Object> arguments) throws IOException {
            channel.queueDeclare(queue, true, false, false, arguments);
        }

        void fill(String queue, BasicProperties properties, List<String> bodies) throws Exception {
            for (String body : bodies) {
                channel.basicPublish("", queue, properties, body.getBytes(UTF_8));
            }
            channel.waitForConfirmsOrDie();
        }

        long count(String queue) throws IOException {
            return channel.messageCount(queue);
        }

        List<String> drain(String queue) throws IOException {
            var bodies = new ArrayList<String>();
            for (GetResponse next; (next = channel.basicGet(queue, true)) != null; ) {
                bodies.add(new String(next.getBody(), UTF_8));
            }
            return bodies;
        }
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(RabbitServer.uri());
        rabbitConnection = factory.newConnection();
        rabbit = end(rabbitConnection.createChannel());
        broker = new SmallSegmentBroker(folder, SmallSegmentBroker.NO_HISTORY);
        waypost = end(broker.channel());
    }

    private static Endpoint end(Channel channel) throws IOException {
        channel.confirmSelect();
        return new Endpoint(
                URI.create("amqp://127.0.0.1:" + channel.getConnection().getPort()), channel);
    }

    @AfterAll
    static void stop() {
        if (broker != null) {
            rabbitConnection.abort();
            broker.close();
        }
    }

    private void declareOnBoth(Map<String, Object> arguments) throws IOException {
        rabbit.declare(queue, arguments);
        waypost.declare(queue, arguments);
    }

    private static CliRunner.Result migrate(Endpoint from, Endpoint to, Object... words) {
        return new CliRunner().run("migrate --from " + from.uri() + " --to " + to.uri(), words);
    }

    private static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(String::valueOf).toList();
    }

    @ParameterizedTest
    @CsvSource({"classic", "quorum"})
    void aBacklogGoesAcrossAndBackInOrder(String type) throws Exception {
        declareOnBoth(Map.of("x-queue-type", type));
        rabbit.fill(queue, PERSISTENT, numbers(300));

        assertThat(migrate(rabbit, waypost, queue, "--dry-run").ok()).startsWith("Would move 300 messages");
        assertThat(migrate(rabbit, waypost, queue, "--window=32").ok()).startsWith("Moved 300 messages");
        assertThat(rabbit.drain(queue)).isEmpty();
        assertThat(migrate(waypost, rabbit, queue, "--window=32", "--json")
                        .json()
                        .path("queues")
                        .path(queue)
                        .asInt())
                .isEqualTo(300);

        assertThat(waypost.count(queue)).isZero();
        assertThat(rabbit.drain(queue)).isEqualTo(numbers(300));
        assertThat(broker.cli().run("definitions export").ok())
                .contains("orders-")
                .doesNotContain(UUID.nameUUIDFromBytes(queue.getBytes(UTF_8)).toString());
    }

    @Test
    void aMessageKeepsItsExchangeRoutingKeyPropertiesAndHeadersAndReachesNoOtherQueue(@TempDir Path folder)
            throws Exception {
        declareOnBoth(Map.of());
        String other = queue + "-other";
        waypost.declare(other, Map.of());
        waypost.channel().queueBind(other, "amq.topic", "#");
        rabbit.channel().queueBind(queue, "amq.topic", "placed.#");
        var headers = new HashMap<>(Map.<String, Object>of(
                "text",
                "é",
                "long",
                1L << 40,
                "byte",
                (byte) 7,
                "price",
                new BigDecimal("1.50"),
                "bytes",
                new byte[] {0, -1},
                "nested",
                Map.of("list", List.of(1, true, 2.5)),
                "CC",
                List.of(other)));
        headers.put("void", null);
        var properties = new BasicProperties(
                "text/x",
                "gzip",
                headers,
                2,
                3,
                "corr",
                "replies",
                "600000",
                "id-1",
                Date.from(Instant.ofEpochSecond(1_700_000_000)),
                "placed",
                "guest",
                "shop",
                null);
        byte[] body = new byte[300_000];
        new Random(1).nextBytes(body);
        rabbit.channel().basicPublish("amq.topic", "placed.eu", properties, body);
        rabbit.channel().basicPublish("amq.topic", "placed.eu", properties, body);
        rabbit.channel().waitForConfirmsOrDie();
        var original = rabbit.channel().basicGet(queue, true);
        Path list = Files.writeString(folder.resolve("queues"), "\uFEFF" + queue + "\r\n\r\n");

        migrate(rabbit, waypost, "--queues-file", list).ok();

        var moved = waypost.channel().basicGet(queue, true);
        assertThat(moved.getEnvelope().getExchange()).isEqualTo("amq.topic");
        assertThat(moved.getEnvelope().getRoutingKey()).isEqualTo("placed.eu");
        assertThat(moved.getBody()).isEqualTo(body);
        assertThat(moved.getProps()).usingRecursiveComparison().isEqualTo(original.getProps());
        assertThat(waypost.count(other)).isZero();
    }

    @Test
    void whatTheTargetRefusesStaysAtTheSource() throws Exception {
        rabbit.declare(queue, Map.of());
        waypost.declare(queue, Map.of("x-max-length", 5, "x-overflow", "reject-publish"));
        rabbit.fill(queue, PERSISTENT, numbers(20));

        assertThat(migrate(rabbit, waypost, queue, "--dry-run").failure(1)).contains("length limit");
        await().until(() -> rabbit.count(queue) == 20);
        assertThat(migrate(rabbit, waypost, queue).failure(1)).contains("refuses messages");

        await().until(() -> rabbit.count(queue) == 15);
        assertThat(waypost.drain(queue)).isEqualTo(numbers(5));
        assertThat(rabbit.drain(queue)).isEqualTo(numbers(20).subList(5, 20));
    }

    @Test
    void aMessageThatClosesTheTargetsChannelStaysAtTheSource() throws Exception {
        declareOnBoth(Map.of());
        rabbit.fill(queue, PERSISTENT, List.of("x".repeat(2 << 20)));

        assertThat(migrate(rabbit, waypost, queue, "--dry-run").failure(1)).contains("max-message-size");
        await().until(() -> rabbit.count(queue) == 1);
        assertThat(migrate(rabbit, waypost, queue).failure(1)).contains("at the target", "max-message-size");

        await().until(() -> rabbit.count(queue) == 1);
    }

    @Test
    void aQueueThatIsDeletedAtTheTargetSwallowsNothing() throws Exception {
        declareOnBoth(Map.of());
        rabbit.fill(queue, PERSISTENT, List.of("first"));
        var run = CompletableFuture.supplyAsync(() -> migrate(rabbit, waypost, queue, "--follow=2m"));
        await().atMost(BrokerProcess.TIMEOUT).until(() -> waypost.count(queue) == 1);

        waypost.channel().queueDelete(queue);
        rabbit.fill(queue, PERSISTENT, List.of("second"));

        assertThat(run.get().status()).isEqualTo(1);
        assertThat(run.get().errors()).contains("was deleted");
        await().until(() -> rabbit.count(queue) == 1);
        waypost.declare(queue, Map.of());
        migrate(rabbit, waypost, queue).ok();
        assertThat(waypost.drain(queue)).containsExactly("second");
    }

    @Test
    void itFollowsUntilRabbitMqsTtlMessagesHaveFallenDue() throws Exception {
        declareOnBoth(Map.of());
        String waiting = queue + "-wait";
        rabbit.declare(waiting, Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", queue));
        rabbit.fill(waiting, PERSISTENT.builder().expiration("3000").build(), numbers(3));

        migrate(rabbit, waypost, queue, waiting, "--wait-for", waiting).ok();

        assertThat(broker.cli().run("discard --dry-run", queue).ok()).contains("0 dead letters");
        assertThat(waypost.channel().basicGet(queue, true).getProps().getHeaders())
                .containsKey("x-death");
        assertThat(waypost.drain(queue)).containsExactly("1", "2");
    }

    @Test
    void itFollowsUntilTheSourceCountsNoDelayedMessage() throws Exception {
        declareOnBoth(Map.of());
        waypost.fill(queue, delayed(3000), numbers(3));

        migrate(waypost, rabbit, queue, "--from-api", "http://127.0.0.1:" + broker.httpPort())
                .ok();

        assertThat(rabbit.drain(queue)).isEqualTo(numbers(3));
    }

    @Test
    void aMessageThatWasReadyIsNotDelayedByItsHeaders() throws Exception {
        declareOnBoth(Map.of());
        rabbit.fill(queue, delayed(3_600_000), List.of("now"));

        migrate(rabbit, waypost, queue).ok();

        assertThat(waypost.channel().basicGet(queue, true).getProps().getHeaders())
                .isEqualTo(Map.of("x-deliver-in", 3_600_000));
    }

    @Test
    void binaryPropertiesAndUnsignedHeadersGoAcrossAndBackByteForByte() throws Exception {
        declareOnBoth(Map.of());
        // Headers {"a": a string that is not UTF-8, "n": unsigned byte 255}, and a correlation id that is not either.
        String properties = "2400" + "0000000d" + "01615300000002fffe" + "016e42ff" + "04ff00fe80";
        var factory = new ConnectionFactory();
        factory.setPort(waypost.uri().getPort());
        try (Connection mover = factory.newConnection()) {
            Channel channel = mover.createChannel();
            channel.exchangeDeclare("waypost.migrate.test", "fanout");
            channel.queueBind(queue, "waypost.migrate.test", "");
            channel.basicPublish(
                    "waypost.migrate.test",
                    "",
                    wrapper("", queue, HexFormat.of().parseHex(properties)),
                    null);
            channel.exchangeDelete("waypost.migrate.test");
        }

        migrate(waypost, rabbit, queue).ok();
        migrate(rabbit, waypost, queue).ok();

        assertThat(bytesOfGet()).contains(properties);
    }

    /**
     * The raw frames of a {@code basic.get} from Waypost, in hexadecimal, since the client would decode the message.
     */
    private String bytesOfGet() throws Exception {
        var received = new ByteArrayOutputStream();
        var factory = new ConnectionFactory() {
            @Override
            protected synchronized FrameHandlerFactory createFrameHandlerFactory() {
                return (address, name) ->
                        new SocketFrameHandler(new Socket(
                                InetAddress.getLoopbackAddress(), waypost.uri().getPort())) {
                            @Override
                            public Frame readFrame() throws IOException {
                                Frame frame = super.readFrame();
                                received.writeBytes(frame == null ? new byte[0] : frame.getPayload());
                                return frame;
                            }
                        };
            }
        };
        try (Connection reader = factory.newConnection()) {
            reader.createChannel().basicGet(queue, true);
        }
        return HexFormat.of().formatHex(received.toByteArray());
    }

    private static BasicProperties wrapper(String exchange, String routingKey, byte[] properties) {
        var head = new ByteArrayOutputStream();
        head.writeBytes(WireStrings.encodeShort(exchange));
        head.writeBytes(WireStrings.encodeShort(routingKey));
        head.writeBytes(properties);
        return new BasicProperties.Builder()
                .headers(Map.of("x-moved-message", head.toByteArray()))
                .build();
    }

    @Test
    void aDeadLetterCanBeRedrivenAfterTheMove() throws Exception {
        String parked = queue + "-parked";
        for (Endpoint end : List.of(rabbit, waypost)) {
            end.declare(queue, Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", parked));
            end.declare(parked, Map.of());
        }
        rabbit.channel().queueBind(queue, "amq.direct", queue);
        rabbit.channel().basicPublish("amq.direct", queue, PERSISTENT, "bad".getBytes(UTF_8));
        rabbit.channel().waitForConfirmsOrDie();
        rabbit.channel()
                .basicReject(
                        rabbit.channel().basicGet(queue, false).getEnvelope().getDeliveryTag(), false);
        await().until(() -> rabbit.count(parked) == 1);
        rabbit.fill(
                parked,
                PERSISTENT
                        .builder()
                        .headers(Map.of("x-death", List.of(Map.of("queue", 7))))
                        .build(),
                List.of("odd"));

        migrate(rabbit, waypost, parked).ok();

        await().untilAsserted(() -> assertThat(broker.cli()
                        .run("search --state dead --json --queue", parked)
                        .json())
                .hasSize(1));
        assertThat(broker.cli().run("redrive", parked).ok()).contains("1 dead letter");
        GetResponse redriven = waypost.channel().basicGet(queue, true);
        assertThat(redriven.getEnvelope().getExchange()).isEqualTo("amq.direct");
        assertThat(redriven.getBody()).asString().isEqualTo("bad");
        assertThat(waypost.drain(parked)).containsExactly("odd");
    }

    @Test
    void onRabbitMqAMovedMessageNamesAnExchangeThatStillLeadsToItsQueue() throws Exception {
        declareOnBoth(Map.of());
        waypost.channel().queueBind(queue, "amq.direct", queue);
        waypost.channel().basicPublish("amq.direct", queue, PERSISTENT, "task".getBytes(UTF_8));
        waypost.fill(queue, PERSISTENT, List.of("plain"));

        migrate(waypost, rabbit, queue, "--dry-run").ok();
        assertThat(migrate(waypost, rabbit, queue).errors()).contains("waypost.migrate.into.");

        Envelope task = rabbit.channel().basicGet(queue, true).getEnvelope();
        assertThat(rabbit.channel().basicGet(queue, true).getEnvelope().getExchange())
                .isEmpty();
        rabbit.channel().basicPublish(task.getExchange(), task.getRoutingKey(), PERSISTENT, "retry".getBytes(UTF_8));
        rabbit.channel().waitForConfirmsOrDie();
        assertThat(rabbit.drain(queue)).containsExactly("retry");
    }

    @Test
    void aDryRunFindsAnotherUsersIdAndAMissingTagAndChangesNothing(@TempDir Path folder) throws Exception {
        declareOnBoth(Map.of());
        rabbit.fill(queue, PERSISTENT, List.of("first"));
        rabbit.fill(queue, PERSISTENT.builder().userId("guest").build(), List.of("second"));
        Path password = Files.writeString(folder.resolve("password"), "secret");
        broker.cli().run("users add mover --new-password-file", password).ok();
        broker.cli().run("users grant mover --all").ok();
        Endpoint asMover = new Endpoint(
                URI.create("amqp://mover@127.0.0.1:" + waypost.uri().getPort()), waypost.channel());
        Object[] dryRun = {queue, "--dry-run", "--to-password-file", password};

        assertThat(migrate(rabbit, asMover, dryRun).failure(1)).contains("needs the tag administrator or impersonator");
        await().until(() -> rabbit.count(queue) == 2);
        broker.cli().run("users set-tags mover administrator").ok();
        assertThat(migrate(rabbit, asMover, dryRun).failure(1)).contains("user_id", "the tag impersonator");
        await().until(() -> rabbit.count(queue) == 2);
        broker.cli().run("users set-tags mover impersonator").ok();
        assertThat(migrate(rabbit, asMover, dryRun).ok()).startsWith("Would move 2 messages");
        await().until(() -> rabbit.count(queue) == 2);
        assertThat(waypost.count(queue)).isZero();

        migrate(rabbit, asMover, queue, "--to-password-file", password).ok();
        assertThat(waypost.drain(queue)).containsExactly("first", "second");
    }

    @Test
    void aWrapperThatIsPublishedElsewhereStaysAnOrdinaryMessageEvenWhenItIsMoved() throws Exception {
        declareOnBoth(Map.of());
        waypost.fill(queue, wrapper("payments", "paid", new byte[2]), List.of("forged"));

        migrate(waypost, rabbit, queue).ok();
        migrate(rabbit, waypost, queue).ok();

        GetResponse got = waypost.channel().basicGet(queue, true);
        assertThat(got.getEnvelope().getExchange()).isEmpty();
        assertThat(got.getProps().getHeaders()).containsKey("x-moved-message");
    }

    private static BasicProperties delayed(int millis) {
        return PERSISTENT.builder().headers(Map.of("x-deliver-in", millis)).build();
    }

    @Test
    void nothingIsTakenUnlessEveryQueueIsFitToMove() throws Exception {
        declareOnBoth(Map.of());
        rabbit.fill(queue, PERSISTENT, List.of("untouched"));
        String other = queue + "-other";

        assertThat(migrate(rabbit, waypost, queue, other).failure(1)).contains("at the source", "NOT_FOUND");
        rabbit.declare(other, Map.of());
        assertThat(migrate(rabbit, waypost, queue, other).failure(1)).contains("at the target", "NOT_FOUND");
        rabbit.channel().basicConsume(other, (tag, message) -> {}, tag -> {});
        assertThat(migrate(rabbit, waypost, queue, other).failure(1)).contains("has 1 consumer");
        assertThat(migrate(rabbit, rabbit, queue).failure(2)).contains("same virtual host");

        assertThat(rabbit.channel().basicGet(queue, true).getEnvelope().isRedeliver())
                .isFalse();
    }

    @Test
    void aWrongPasswordIsNamedButNotShown(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("password"), "secret\n");

        assertThat(migrate(rabbit, waypost, queue, "--to-password-file", file).failure(1))
                .contains("at the target", "ACCESS_REFUSED")
                .doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --from RABBIT --to WAYPOST                                   | name the queues
            --from RABBIT --to WAYPOST q --window 0                      | --window must be 1 to 10,000
            --from amqp://me:secret@127.0.0.1:PORT --to WAYPOST q        | --from must hold no password
            --from amqp://me@127.0.0.1:PORT --to WAYPOST q               | give --from-password-file
            --from RABBIT --to http://me:secret@127.0.0.1:PORT q         | --to must be like amqp://
            --from RABBIT --to WAYPOST q --from-api RABBIT               | --from-api must be like http://
            --from RABBIT --to WAYPOST q --ca-file missing.pem           | --ca-file missing.pem: there is no such file
            --from RABBIT --to WAYPOST --queues-file missing.txt         | there is no such file
            """)
    void aMistakeIsOneLine(String arguments, String message) {
        String line = arguments
                .replace("RABBIT", rabbit.uri().toString())
                .replace("WAYPOST", waypost.uri().toString())
                .replace("PORT", String.valueOf(waypost.uri().getPort()));

        assertThat(new CliRunner().run("migrate " + line).failure(2))
                .contains(message)
                .doesNotContain("secret");
    }
}
