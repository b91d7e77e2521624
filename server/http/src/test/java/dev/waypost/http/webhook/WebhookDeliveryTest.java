package dev.waypost.http.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.standardwebhooks.Webhook;
import dev.waypost.Waypost;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import dev.waypost.http.tls.TestCertificate;
import dev.waypost.http.webhook.WebhookReceiver.Received;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class WebhookDeliveryTest {
    private static final String SECRET =
            "whsec_" + Base64.getEncoder().encodeToString("a secret of thirty-two bytes, no".getBytes(UTF_8));
    private static final String HOOK = "/api/webhooks/%2F/shop";

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @AutoClose
    private WebhookReceiver receiver;

    @BeforeEach
    void allowTheReceiver() throws IOException {
        receiver = new WebhookReceiver();
        broker.settings().webhookDestination(receiver.url("/hooks"));
    }

    @Test
    void aMessageIsPostedSoThatTheReferenceLibraryVerifiesItAndIsThenAcked() throws Exception {
        define(Map.of(), 1);
        publish(
                "{\"total\":\"3 €\"}",
                properties()
                        .messageId("order-1")
                        .contentType("application/json")
                        .type("a\r\nb: ü"));

        Received post = receiver.next();
        assertThat(post.target()).isEqualTo("/hooks/in?token=t0ken");
        assertThat(post.body()).isEqualTo("{\"total\":\"3 €\"}");
        assertThat(post.header("webhook-id")).isEqualTo("order-1");
        assertThat(post.header("Content-Type")).isEqualTo("application/json");
        assertThat(post.header("waypost-type")).isEqualTo("a%0D%0Ab%3A%20%C3%BC");
        assertThatCode(() ->
                        new Webhook(SECRET).verify(post.body(), post.headers().map()))
                .doesNotThrowAnyException();
        assertThat(count("messages_unacknowledged")).isEqualTo(1);
        post.answer(204);
        await().until(() -> count("messages") == 0);
    }

    @Test
    void anIdIsTheSameOnARetryAndDiffersBetweenEqualMessages() throws Exception {
        define(Map.of("x-delayed-retry-min", 1), 1);
        publish("same", properties().contentType("text/plain\r\nInjected: 1"));
        Received first = receiver.next();
        first.answer(500);
        Received again = receiver.next();
        again.answer(200);
        publish("same", properties());
        Received other = receiver.next();
        other.answer(200);
        publish("same", properties().messageId("v1.order"));

        assertThat(again.header("webhook-id"))
                .isEqualTo(first.header("webhook-id"))
                .isNotEqualTo(other.header("webhook-id"));
        assertThat(receiver.next().header("webhook-id")).matches("msg_\\w+");
        assertThat(first.header("Content-Type")).isEqualTo("application/octet-stream");
    }

    @Test
    void aKeyKeepsItsOrderThroughAFailureWhileOthersGoOn() throws Exception {
        define(Map.of("x-delayed-retry-min", 1), 4);
        publish("a1", keyed("a"));
        Received failing = receiver.next();
        publish("a2", keyed("a"));
        publish("b1", keyed("b"));
        assertThat(receiver.next().body()).isEqualTo("b1");

        failing.answer(503);
        Received retried = receiver.next();
        assertThat(retried.body()).isEqualTo("a1");
        retried.answer(200);
        assertThat(receiver.next().body()).isEqualTo("a2");
    }

    @Test
    void concurrencyAndTheQueuesRateLimitBoundTheRequests() throws Exception {
        define(Map.of("x-rate-limit", 3, "x-rate-period", 3_600_000, "x-rate-algorithm", "sliding-window"), 2);
        for (int i = 0; i < 4; i++) {
            publish("m" + i, properties());
        }
        List<Received> atOnce = List.of(receiver.next(), receiver.next());
        assertThat(count("messages_ready")).isEqualTo(2);

        for (Received post : atOnce) {
            post.answer(200);
        }
        receiver.next().answer(200);
        await().until(() -> count("messages") == 1);
        assertThat(count("messages_ready")).isEqualTo(1);
    }

    @Test
    void largeMessagesArriveWholeAndNotAllAtOnce() throws Exception {
        define(Map.of(), 10);
        String body = "0123456789".repeat(900_000);
        for (int i = 0; i < 3; i++) {
            publish(body, properties());
        }
        Received first = receiver.next();
        receiver.next();
        assertThat(count("messages_ready")).isEqualTo(1);

        first.answer(200);
        assertThat(receiver.next().body().equals(body)).isTrue();
    }

    @Test
    void aFailuresTextReachesTheMessagesHistory() throws Exception {
        define(Map.of("x-delivery-limit", 0), 1);
        publish("a", properties().messageId("order-1"));
        receiver.next().answer(500, "no stock\n");

        assertThat(awaitLastError()).isEqualTo("HTTP 500: no stock");
        JsonNode found = await().until(
                        () -> broker.api()
                                .get("/api/messages/%2F?id=order-1")
                                .json()
                                .at("/items/0"),
                        item -> item.path("state").asText().equals("dead"));
        JsonNode events = broker.api()
                .get("/api/messages/%2F/" + found.path("ref").asText())
                .json()
                .path("events");
        assertThat(events.findValuesAsText("error")).contains("HTTP 500: no stock");
        assertThat(events.findValuesAsText("consumer")).contains("shop");
    }

    @Test
    void withoutARetryPolicyAFailedMessageStillWaits() throws Exception {
        define(Map.of(), 1);
        publish("a", properties());
        receiver.next().answer(500);

        await().until(() -> count("messages_retrying") == 1);
    }

    @Test
    void aReceiverThatKeepsFailingIsCalledOnceASecond() throws Exception {
        define(Map.of("x-delayed-retry-min", 1), 1);
        publish("a", properties());
        for (int i = 0; i < 9; i++) {
            receiver.next().answer(500);
        }
        Received tenth = receiver.next();
        long beforeNanos = System.nanoTime();
        tenth.answer(500);
        receiver.next().answer(200);

        assertThat(Duration.ofNanos(System.nanoTime() - beforeNanos)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
        await().until(() -> status("state").equals("running"));
    }

    @Test
    void goneDisablesTheWebhookThroughARestartUntilItIsSavedAgain() throws Exception {
        define(Map.of("x-delivery-limit", 0), 1);
        publish("a", properties());
        publish("b", properties());
        receiver.next().answer(410);
        await().until(() -> status("state").equals("disabled") && count("messages_ready") == 2);

        broker.restart();
        await().until(() -> status("problem").contains("410"));
        assertThat(count("consumers") + receiver.unseenCount()).isZero();

        put("concurrency", 1).ok();
        assertThat(receiver.next().body()).isEqualTo("a");
    }

    @Test
    void retryAfterHoldsBackEveryMessageUntilTheUrlIsCorrected() throws Exception {
        define(Map.of("x-delayed-retry-min", 1), 1);
        publish("a", properties());
        publish("b", properties());
        Received first = receiver.next();
        first.exchange().getResponseHeaders().add("Retry-After", "7200");
        first.answer(429);

        await().until(() -> count("messages_retrying") == 1 && count("messages_unacknowledged") == 1);
        assertThat(Instant.parse(status("paused_until"))).isAfter(Instant.now().plusSeconds(3600));

        put("url", receiver.url("/hooks/new")).ok();
        assertThat(status("last_error") + status("paused_until")).isEmpty();
        Received next = receiver.next();
        assertThat(next.target() + " " + next.body()).isEqualTo("/hooks/new b");
    }

    @Test
    void aReplacedSecretSignsTooThroughARestartUntilTheOverlapEnds() throws Exception {
        String next = "whsec_" + "B".repeat(32);
        define(Map.of(), 1);
        put("secret", next).ok();
        broker.restart();
        publish("a", properties());

        Received both = receiver.next();
        new Webhook(SECRET).verify(both.body(), both.headers().map());
        new Webhook(next).verify(both.body(), both.headers().map());
        both.answer(200);

        broker.api()
                .put(HOOK, Map.of("queue", "orders", "url", receiver.url("/hooks"), "secret_overlap", 0))
                .ok();
        publish("b", properties());
        Received one = receiver.next();
        new Webhook(next).verify(one.body(), one.headers().map());
        assertThat(one.header("webhook-signature")).doesNotContain(" ");
    }

    @Test
    void aRedirectIsAFailureAndIsNotFollowed() throws Exception {
        define(Map.of("x-delayed-retry-min", 3_600_000), 1);
        publish("a", properties());
        Received post = receiver.next();
        post.exchange().getResponseHeaders().add("Location", receiver.url("/hooks/elsewhere"));
        post.answer(303);

        assertThat(awaitLastError()).isEqualTo("HTTP 303");
        assertThat(receiver.unseenCount()).isZero();
    }

    @Test
    void aSilentReceiverTimesOutAndFreesItsPlace() throws Exception {
        broker.settings().webhookTimeout(Duration.ofSeconds(1));
        define(Map.of("x-delayed-retry-min", 3_600_000), 1);
        publish("a", properties());
        publish("b", properties());

        assertThat(awaitLastError()).isEqualTo("no answer within 1000 ms (webhook-timeout)");
        await().until(() -> receiver.next().body().equals("b"));
    }

    @Test
    void anAnswerWithoutEndIsCutOffAndItsStatusCounts() throws Exception {
        define(Map.of(), 1);
        publish("a", properties());
        Received post = receiver.next();
        post.exchange().sendResponseHeaders(200, 0);
        assertThatThrownBy(() -> {
                    while (true) {
                        post.exchange().getResponseBody().write(new byte[8192]);
                    }
                })
                .isInstanceOf(IOException.class);

        await().until(() -> count("messages") == 0);
    }

    @Test
    void aReceiverThatHangsUpIsAFailure() throws Exception {
        define(Map.of("x-delayed-retry-min", 3_600_000), 1);
        publish("a", properties());
        receiver.next().exchange().close();

        assertThat(awaitLastError()).containsIgnoringCase("connection");
    }

    @Test
    void aCertificateThatIsNotTrustedIsAFailure() throws Exception {
        TestCertificate authority = TestCertificate.authority("CN=Unknown");
        try (WebhookReceiver untrusted = WebhookReceiver.overTls(authority.context(authority.issue("CN=receiver")))) {
            broker.settings().webhookDestination(untrusted.url(""));
            declare(Map.of());
            put("url", untrusted.url("/")).ok();
            publish("a", properties());

            assertThat(awaitLastError()).contains("certification path");
            assertThat(untrusted.unseenCount()).isZero();
        }
    }

    @Test
    void aWebhookSurvivesARestartWhichCountsNoFailure() throws Exception {
        define(Map.of("x-delivery-limit", 0), 1);
        publish("a", properties());
        String id = receiver.next().header("webhook-id");
        broker.restart();
        broker.running();

        assertThat(receiver.next().header("webhook-id")).isEqualTo(id);
    }

    @Test
    void aWebhookWaitsForItsQueueToBeDeclaredAgain() throws Exception {
        define(Map.of(), 1);
        broker.channel().queueDelete("orders");
        await().until(() -> status("problem").equals("its queue does not exist"));

        declare(Map.of());
        publish("a", properties());
        assertThat(receiver.next().body()).isEqualTo("a");
        assertThat(status("state")).isEqualTo("running");
    }

    @Test
    void aReplacedOrDeletedWebhookFinishesWhatItBeganAndTakesNoMore() throws Exception {
        define(Map.of(), 1);
        publish("a", properties());
        Received begun = receiver.next();
        assertThat(put("url", receiver.url("/hooks/new")).status()).isEqualTo(204);
        publish("b", properties());
        Received later = receiver.next();
        assertThat(later.target() + " " + later.body()).isEqualTo("/hooks/new b");

        broker.api().delete(HOOK).ok();
        publish("c", properties());
        begun.answer(200);
        later.answer(200);
        await().until(() -> count("messages") == 1);
        assertThat(count("messages_ready")).isEqualTo(1);
        assertThat(broker.api().get(HOOK).reason(404)).isEqualTo("no webhook 'shop' in vhost '/'");
        await().until(() -> !broker.api().get("/api/connections").text().contains("webhook"));
    }

    @Test
    void noDestinationIsAllowedByDefaultNotEvenForAWebhookFromBefore(@TempDir Path folder) throws Exception {
        Waypost.Builder plain =
                Waypost.builder().dataDirectory(folder).amqpPort(0).httpPort(0).minFreeDisk(0);
        Map<String, Object> definition = Map.of("queue", "orders", "url", receiver.url("/hooks"), "secret", SECRET);
        try (Waypost before = Waypost.builder()
                .dataDirectory(folder)
                .amqpPort(0)
                .httpPort(0)
                .webhookDestination(receiver.url(""))
                .start()) {
            TestApiClient api = TestApiClient.at(before.httpUri()).as("guest", "guest");
            api.put("/api/queues/%2F/orders", Map.of("durable", true)).ok();
            api.put(HOOK, definition).ok();
        }
        try (Waypost after = plain.start()) {
            TestApiClient api = TestApiClient.at(after.httpUri()).as("guest", "guest");
            api.post("/api/gateway/%2F/publish?routing_key=orders", "a").ok();

            await().until(() -> api.get(HOOK).text().contains("no webhook-destination allows its URL"));
            assertThat(api.put(HOOK, definition).reason(400)).contains("url", "webhook-destination");
            assertThat(api.get("/api/queues/%2F/orders")
                            .json()
                            .path("messages_ready")
                            .asInt())
                    .isEqualTo(1);
            assertThat(receiver.unseenCount()).isZero();
        }
    }

    @Test
    void aWrongDefinitionIsRefusedByItsField() throws Exception {
        declare(Map.of());

        assertThat(put("url", receiver.url("/admin")).reason(400)).contains("url", "not allowed");
        assertThat(put("url", receiver.url("/hooks/%2e%2e/admin")).reason(400)).contains("url", "'..'");
        assertThat(put("secret", "hunter2").reason(400)).contains("secret").doesNotContain("hunter2");
        assertThat(put("secret", null).reason(400)).isEqualTo("'secret' is required for a new webhook");
        assertThat(put("concurrency", 0).reason(400)).contains("concurrency");
        assertThat(put("queue", "none").reason(400)).isEqualTo("queue 'none' in vhost '/' does not exist");
        assertThat(broker.api().get("/api/webhooks").json()).isEmpty();
    }

    @Test
    void theSecretIsNeitherShownNorLogged() throws Exception {
        define(Map.of(), 1);
        broker.channel().queueDelete("orders");
        await().until(() -> status("state").equals("stopped"));

        for (String path : List.of("/api/webhooks", "/api/webhooks/%2F", HOOK)) {
            assertThat(broker.api().get(path).text()).contains("shop").doesNotContain(SECRET.substring(6));
        }
        assertThat(String.join("\n", broker.log().lines()))
                .contains("shop")
                .doesNotContain(SECRET.substring(6), "t0ken");
    }

    private void declare(Map<String, Object> arguments) throws Exception {
        broker.channel().queueDeclare("orders", true, false, false, arguments);
    }

    private void define(Map<String, Object> queueArguments, int concurrency) throws Exception {
        declare(queueArguments);
        assertThat(put("concurrency", concurrency).ok().status()).isEqualTo(201);
    }

    private TestApiClient.Response put(String field, Object value) {
        Map<String, Object> definition = new HashMap<>(
                Map.of("queue", "orders", "url", receiver.url("/hooks/in?token=t0ken"), "secret", SECRET));
        definition.put(field, value);
        return broker.api().put(HOOK, definition);
    }

    private static AMQP.BasicProperties.Builder properties() {
        return new AMQP.BasicProperties.Builder();
    }

    private static AMQP.BasicProperties.Builder keyed(String key) {
        return properties().headers(Map.of("x-order-key", key));
    }

    private void publish(String body, AMQP.BasicProperties.Builder properties) throws Exception {
        Channel channel = broker.channel();
        channel.confirmSelect();
        channel.basicPublish("", "orders", properties.build(), body.getBytes(UTF_8));
        channel.waitForConfirmsOrDie();
    }

    private long count(String field) {
        return broker.api().get("/api/queues/%2F/orders").json().required(field).asLong();
    }

    private String status(String field) {
        return broker.api().get(HOOK).json().required(field).asText("");
    }

    private String awaitLastError() {
        return await().until(() -> status("last_error"), error -> !error.isEmpty());
    }
}
