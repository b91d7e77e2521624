package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.Map;
import org.junit.jupiter.api.Test;

class AlarmsCardTest extends BrowserTest {
    @Test
    void theOverviewShowsAnAlarmUntilItIsDismissed() throws Exception {
        client.declare(
                "<b>orders</b>",
                Map.of(
                        "x-message-ttl",
                        0,
                        "x-dead-letter-exchange",
                        "amq.direct",
                        "x-dead-letter-strategy",
                        "at-least-once",
                        "x-overflow",
                        "reject-publish"));
        client.send("<b>orders</b>", TrafficClient.message("order-1"), "order-1");
        await().until(() -> !broker.api().get("/api/alarms").json().isEmpty());
        tab.open("/");

        assertThat(tab.card("Needs attention")).containsText("A dead letter of queue '<b>orders</b>'");
        tab.button(tab.card("Needs attention"), "Dismiss…").click();
        tab.button("Dismiss").click();

        assertThat(tab.toast()).hasText("Dismissed the alarm.");
    }
}
