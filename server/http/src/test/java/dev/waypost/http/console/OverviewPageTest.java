package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.rabbitmq.client.Channel;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;

class OverviewPageTest extends BrowserTest {
    @Test
    void theWorstComesFirstAndTheRestIsCounted() throws Exception {
        Channel channel = broker.channel();
        for (int i = 0; i < 7; i++) {
            client.declare("small-" + i, Map.of("x-delivery-limit", 5));
            client.send("small-" + i, "a");
            client.deadLetter("small-" + i, "no");
        }
        client.declare("neglected", Map.of());
        publish(channel, "", "neglected", false, 3000);
        channel.queueDeclare(
                "looping",
                true,
                false,
                false,
                Map.of(
                        "x-message-ttl", 0,
                        "x-dead-letter-exchange", "amq.direct",
                        "x-dead-letter-strategy", "at-least-once",
                        "x-overflow", "reject-publish"));
        publish(channel, "", "looping", false, 1);
        await().until(() -> !broker.api().get("/api/alarms").json().isEmpty());

        tab.open("/");

        assertThat(problems().nth(0)).containsText("Alarm in looping");
        assertThat(problems().nth(1)).containsText("neglected No consumer; 3,000 waiting");
        assertThat(tab.card("Needs attention")).containsText("3 more Dead letters: 3");
        tab.button("Show more").click();
        assertThat(problems()).hasCount(9);
        tab.button("Dismiss…").click();
        tab.button("Dismiss").click();
        assertThat(tab.toast()).hasText("Dismissed the alarm.");
    }

    @Test
    void aBacklogThatItsConsumerDoesNotKeepUpWithIsNamed() throws Exception {
        client.declare("swamped", Map.of());
        Channel channel = broker.channel();
        channel.basicQos(1);
        channel.basicConsume("swamped", false, (tag, delivery) -> {}, tag -> {});
        tab.open("/");

        await().atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(500))
                .pollInSameThread()
                .until(() -> {
                    publish(channel, "", "swamped", false, 20);
                    return tab.card("Needs attention").innerText().contains("growing by");
                });

        assertThat(problems().first()).containsText("swamped");
        assertThat(problems().first()).containsText("Consumers do not keep up");
    }

    @Test
    void aFailingWebhookIsNamedAndOnlyAnAdministratorLearnsWhy() throws Exception {
        HttpServer receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        receiver.start();
        try {
            String url = "http://127.0.0.1:" + receiver.getAddress().getPort() + "/";
            broker.restart();
            broker.settings().webhookDestination(url);
            client = new TrafficClient(broker.channel());
            client.declare("orders", Map.of("x-delayed-retry-min", 3_600_000));
            client.send("orders", "a");
            broker.api()
                    .put("/api/webhooks/%2F/warehouse", Map.of("queue", "orders", "url", url, "secret", "A".repeat(32)))
                    .ok();
            await().until(() -> broker.api().get("/api/attention").text().contains("warehouse"));

            tab.open("/");

            assertThat(problems())
                    .containsText(Pattern.compile(
                            "Webhook warehouse.*failing, with 1 waiting in orders.*404", Pattern.DOTALL));
            var ann = broker.user("ann", "management");
            assertThat(ann.get("/api/attention").text()).doesNotContain("warehouse");
            broker.permit("ann", "/", "", "", "");
            assertThat(ann.get("/api/attention").text()).contains("warehouse").doesNotContain("404");
        } finally {
            receiver.stop(0);
        }
    }

    @Test
    void unroutableMessagesCountTheSameOnEveryScreen() throws Exception {
        Channel channel = broker.channel();
        channel.exchangeDeclare("celeryev", "topic");
        publish(channel, "celeryev", "worker.heartbeat", false, 4);
        publish(channel, "", "nowhere", false, 1);
        publish(channel, "", "nowhere", true, 2);

        tab.open("/");

        assertThat(problems()).containsText("Exchange amq.default 3 messages reached no queue");
        problems().locator("a").click();
        assertThat(tab.rows()).hasCount(3);
        tab.go("/exchanges/%2F/amq.default");
        assertThat(tab.alert()).containsText("3 messages reached no queue");
        tab.go("/exchanges");
        tab.link("3").click();
        assertThat(tab.rows()).hasCount(3);
        assertThat(broker.api()
                        .get("/api/overview")
                        .json()
                        .at("/message_stats/unroutable")
                        .asInt())
                .isEqualTo(7);
    }

    @Test
    void theLatencyChartShowsTheWaitOfTheOnlyDelivery() throws Exception {
        client.declare("orders", Map.of());
        client.send("orders", "a");
        await().until(() -> broker.api()
                        .get("/api/queues/%2F/orders")
                        .json()
                        .path("oldest_message_age_ms")
                        .asLong()
                > 1100);
        broker.channel().basicGet("orders", true);
        String sum = broker.api()
                .get("/metrics")
                .text()
                .replaceFirst("(?s).*waypost_latency_seconds_sum\\S+ (\\S+).*", "$1");
        JsonNode samples = await().until(
                        () -> broker.api().get("/api/samples").json(),
                        json -> json.findValues("latency_p50_ms").stream().anyMatch(JsonNode::isNumber));
        // The next sample, which has no delivery, must not take its place in the legend.
        tab.page()
                .route("**/api/samples", call -> call.fulfill(new Route.FulfillOptions().setBody(samples.toString())));

        tab.open("/");

        assertThat(tab.card("Latency").locator("dd").allTextContents())
                .hasSize(2)
                .allSatisfy(shown -> assertThat(Double.valueOf(shown.replace(" s", "")))
                        .isCloseTo(Double.valueOf(sum), Percentage.withPercentage(10)));
    }

    @Test
    void aFrozenBrokerIsShownAsSuchWithinSecondsAndNoLongerOnceItAnswers() {
        tab.open("/cluster");
        tab.page().route(Pattern.compile("/(api|health)/"), unanswered -> {});

        tab.page().clock().runFor(6000);

        assertThat(tab.button("Not updating")).isVisible(new LocatorAssertions.IsVisibleOptions().setTimeout(10_000));
        assertThat(tab.content()).containsText("The broker does not answer. This is how things stood at");
        assertThat(tab.content()).not().containsText("the only copy");
        tab.page().unrouteAll();
        assertThat(tab.button("Live")).isVisible();
        assertThat(tab.content()).containsText("the only copy");
    }

    private Locator problems() {
        return tab.card("Needs attention").locator("li");
    }

    private static void publish(Channel channel, String exchange, String key, boolean mandatory, int count)
            throws Exception {
        channel.confirmSelect();
        for (int i = 0; i < count; i++) {
            channel.basicPublish(exchange, key, mandatory, null, new byte[0]);
        }
        channel.waitForConfirmsOrDie();
    }
}
