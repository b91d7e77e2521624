package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.Map;
import org.junit.jupiter.api.Test;

class UndecidedPageTest extends BrowserTest {
    @Test
    void anOperatorIsLedToAnUndecidedTransactionAndDecidesIt() throws Exception {
        client.declare("orders", Map.of());
        client.declare("checks", Map.of());
        prepare("<b>stuck</b>", "order-1", 1);
        prepare("waiting", "order-2", 3_600_000);
        await().until(() -> broker.api().get("/api/prepared").text().contains("undecided"));
        tab.open("/");

        tab.card("Needs attention")
                .getByText("1 prepared message got no answer")
                .click();
        assertThat(tab.rows().locator(".badge")).hasText(new String[] {"Undecided", "Prepared"});
        tab.button(tab.row("<b>stuck</b>"), "Commit…").click();
        tab.button("Commit").click();
        assertThat(tab.toast()).hasText("Committed 1 message.");
        assertThat(tab.rows()).hasCount(1);

        tab.link("waiting").click();
        assertThat(tab.heading()).hasText("order-2");
        tab.button("Roll back…").click();
        tab.button("Roll back").click();
        assertThat(tab.events()).hasText(new String[] {"Published", "Prepared", "Rolled back"});
        assertThat(tab.content().locator(".page-header button")).hasCount(0);
        assertThat(client.drain("orders")).containsExactly("order-1");
    }

    private void prepare(String id, String message, int timeoutMillis) throws Exception {
        Map<String, Object> headers =
                Map.of("x-prepare", id, "x-prepare-check", "checks", "x-prepare-timeout", timeoutMillis);
        client.send("orders", TrafficClient.message(message).headers(headers), message);
    }
}
