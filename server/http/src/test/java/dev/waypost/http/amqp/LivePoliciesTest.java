package dev.waypost.http.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import dev.waypost.http.fixture.HttpTestBroker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What AMQP clients see when a policy comes, changes or goes while they are connected. */
class LivePoliciesTest {
    private static final String POLICY = "/api/policies/%2F/p";
    private static final int HOUR = 3_600_000;

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
    private Channel channel;

    @BeforeEach
    void declareAQueue() throws Exception {
        channel = broker.channel();
        channel.confirmSelect();
        channel.queueDeclare("orders", true, false, false, Map.of());
    }

    @Test
    void aLengthLimitCutsTheBacklogAndGoesWithItsPolicy() throws Exception {
        publish("a", "b", "c");
        apply(Map.of("max-length", 1));
        await().until(() -> channel.messageCount("orders") == 1);

        broker.api().delete(POLICY).ok();
        publish("d");
        assertThat(drain("orders")).containsExactly("c", "d");
    }

    @Test
    void theQueuesOwnLowerLimitStaysAndRedeclaringStillWorks() throws Exception {
        channel.queueDelete("orders");
        channel.queueDeclare("orders", true, false, false, Map.of("x-max-length", 1));
        apply(Map.of("max-length", 5, "overflow", "reject-publish"));
        channel.queueDeclare("orders", true, false, false, Map.of("x-max-length", 1));

        publish("a");
        channel.basicPublish("", "orders", null, new byte[0]);
        assertThat(channel.waitForConfirms()).isFalse();
    }

    @Test
    void aTimeToLiveAndADeadLetterExchangeTakeNewMessages() throws Exception {
        channel.queueDeclare("lost", true, false, false, Map.of());
        apply(Map.of("message-ttl", 0, "dead-letter-exchange", "", "dead-letter-routing-key", "lost"));
        publish("a");

        await().until(() -> channel.messageCount("lost") == 1);
    }

    @Test
    void aLimitAndARetryWaitApplyToMessagesThatAreAlreadyOut() throws Exception {
        publish("a", "b");
        consume();
        Delivery first = deliveries.take();
        Delivery second = deliveries.take();

        apply(Map.of("delayed-retry-min", HOUR));
        channel.basicNack(first.getEnvelope().getDeliveryTag(), false, true);
        await().until(() -> queue().path("messages_retrying").asInt() == 1);
        apply(Map.of("delivery-limit", 0));
        channel.basicNack(second.getEnvelope().getDeliveryTag(), false, true);
        await().until(() -> queue().at("/dead_queue/messages").asInt() == 1);
    }

    @Test
    void liftingARateLimitWakesTheConsumer() throws Exception {
        apply(Map.of("rate-limit", 1, "rate-period", HOUR, "rate-algorithm", "sliding-window"));
        consume();
        publish("a", "b");
        assertThat(channel.messageCount("orders")).isEqualTo(1);

        broker.api().delete(POLICY).ok();
        await().until(() -> deliveries.size() == 2);
    }

    @Test
    void aConsumerTimeoutReachesAConsumerThatIsAlreadyThere() throws Exception {
        consume();
        publish("a");
        apply(Map.of("consumer-timeout", 1));

        await().until(() -> !channel.isOpen());
        assertThat(channel.getCloseReason()).hasMessageContaining("Timeout value used: 1 ms");
    }

    @Test
    void aDeduplicationWindowComesAndGoes() throws Exception {
        apply(Map.of("dedup-window", HOUR));
        publish("a", "a");
        broker.api().delete(POLICY).ok();
        publish("a");

        assertThat(drain("orders")).containsExactly("a", "a");
    }

    @Test
    void anExpiryDeletesAQueueThatIsAlreadyIdle() {
        apply(Map.of("expires", 1));

        await().until(() -> broker.api().get("/api/queues/%2F/orders").status() == 404);
    }

    @Test
    void anAlternateExchangeCatchesWhatAnExistingExchangeCannotRoute() throws Exception {
        channel.exchangeDeclare("orders", "direct");
        channel.queueBind("orders", "amq.fanout", "");
        apply(Map.of("alternate-exchange", "amq.fanout"));
        channel.basicPublish("orders", "none", null, "a".getBytes(UTF_8));

        assertThat(drain("orders")).containsExactly("a");
    }

    @Test
    void onlyTheHighestPriorityCountsAlsoAfterARestart() throws Exception {
        apply(Map.of("max-length", 1));
        broker.api()
                .put(
                        "/api/policies/%2F/high",
                        Map.of("pattern", "ord", "priority", 1, "definition", Map.of("max-length-bytes", 2)))
                .ok();
        broker.restart();
        declareAQueue();
        publish("a", "b", "c");

        assertThat(drain("orders")).containsExactly("b", "c");
    }

    private void apply(Map<String, Object> definition) {
        broker.api()
                .put(POLICY, Map.of("pattern", "^orders$", "definition", definition))
                .ok();
    }

    private void publish(String... bodies) throws Exception {
        for (String body : bodies) {
            channel.basicPublish(
                    "",
                    "orders",
                    new AMQP.BasicProperties.Builder().messageId(body).build(),
                    body.getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie();
    }

    private void consume() throws IOException {
        channel.basicConsume("orders", (tag, delivery) -> deliveries.add(delivery), tag -> {});
    }

    private List<String> drain(String queue) throws IOException {
        List<String> bodies = new ArrayList<>();
        for (GetResponse got = channel.basicGet(queue, true); got != null; got = channel.basicGet(queue, true)) {
            bodies.add(new String(got.getBody(), UTF_8));
        }
        return bodies;
    }

    private JsonNode queue() {
        return broker.api().get("/api/queues/%2F/orders").json();
    }
}
