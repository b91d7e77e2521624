package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SearchPageTest extends BrowserTest {
    @BeforeEach
    void declare() throws IOException {
        client.declare("payments", Map.of());
    }

    @Test
    void oneSearchFindsAnIdAKeyOrACorrelationId() throws Exception {
        client.send("payments", "1234", "other");
        client.send("payments", TrafficClient.message("by-key").headers(Map.of("x-order-key", "1234")), "");
        client.send("payments", TrafficClient.message("by-correlation").correlationId("1234"), "");
        tab.open("/exchanges");

        tab.find(" 1234 ");

        assertThat(tab.rows().locator(".wide a")).hasText(new String[] {"by-correlation", "by-key", "1234"});
    }

    @Test
    void theOnlyMatchShowsItsTimelineAtOnce() throws Exception {
        client.send(
                "payments",
                TrafficClient.message("payment-1"),
                "{\"order\":1234,\"lines\":[],\"card\":9007199254740993}");
        client.fail("payments", "card declined", 0);
        await().until(() -> client.drain("payments"), bodies -> bodies.size() == 1);
        tab.open("/");

        tab.find("1234");

        assertThat(tab.content()).containsText("the bodies were searched");
        assertThat(tab.events())
                .hasText(new String[] {"Published", "Queued", "Delivered", "Failed", "Delivered", "Acked"});
        assertThat(tab.card("Timeline")).containsText("consumer worker");
        assertThat(tab.card("Timeline")).containsText("card declined");
        assertThat(tab.card("Body").locator("pre").textContent()).isEqualTo("""
                {
                  "order": 1234,
                  "lines": [],
                  "card": 9007199254740993
                }""");
    }

    @Test
    void aLongTimelineIsFoldedAndKeepsItsEnd() throws Exception {
        client.send("payments", "looping");
        for (int attempt = 0; attempt < 20; attempt++) {
            long tag =
                    client.channel().basicGet("payments", false).getEnvelope().getDeliveryTag();
            client.channel().basicNack(tag, false, true);
        }
        client.drain("payments");
        Locator shown = tab.events().filter(new Locator.FilterOptions().setVisible(true));

        tab.open("/search?q=looping");
        assertThat(shown).hasCount(16);
        assertThat(shown.last()).hasText("Acked");

        tab.card("Timeline").getByText("28 more events").click();
        assertThat(shown).hasCount(44);
    }

    @Test
    void aSearchLooksInEveryVirtualHost() throws Exception {
        broker.api().put("/api/vhosts/eu", Map.of()).ok();
        broker.api()
                .put("/api/permissions/eu/guest", Map.of("configure", ".*", "write", ".*", "read", ".*"))
                .ok();
        var message = Map.of(
                "routing_key",
                "nowhere",
                "properties",
                Map.of("message_id", "lost"),
                "payload",
                "",
                "payload_encoding",
                "string");
        broker.api().post("/api/exchanges/eu/amq.default/publish", message).ok();
        tab.open("/");

        tab.find("lost");

        assertThat(tab.card("The only match")).containsText("Unroutable");
        assertThat(tab.card("Details")).containsText("Virtual hosteu");
    }

    @Test
    void criteriaNarrowTheSearchAndALinkRepeatsIt() throws Exception {
        client.send("payments", "done-1", "done-2");
        client.drain("payments");
        client.send("payments", "waiting");
        tab.open("/search");
        assertThat(tab.rows()).hasCount(3);

        tab.field("State").selectOption("acked");
        tab.button("Search").click();
        assertThat(tab.rows()).hasCount(2);

        tab.page().reload();
        assertThat(tab.rows().locator(".wide a")).hasText(new String[] {"done-2", "done-1"});
        assertThat(tab.field("State")).hasValue("acked");

        tab.find("no-such-thing");
        assertThat(tab.content()).containsText("Nothing matches");

        tab.go("/search?from=yesterday");
        assertThat(tab.alert()).containsText("'from'");
    }

    @Test
    void olderResultsComeOnRequest() throws Exception {
        client.send(
                "payments", IntStream.range(0, 60).mapToObj(n -> "payment-" + n).toArray(String[]::new));
        tab.open("/search");
        assertThat(tab.rows()).hasCount(50);

        tab.button("Search further back").click();

        assertThat(tab.rows()).hasCount(60);
        assertThat(tab.rows().last()).containsText("payment-0");
    }

    @Test
    void aBinaryBodyIsShownInHexadecimalAndDownloadsAsItIs() throws Exception {
        byte[] body = {(byte) 0xff, 0, 'o', 'k'};
        client.publish("", "payments", TrafficClient.message("binary").headers(Map.of("trace", Long.MAX_VALUE)), body);
        tab.open("/search?q=binary");

        assertThat(tab.card("Body")).containsText("ff 00 6f 6b");
        assertThat(tab.card("Headers")).containsText("9223372036854775807");
        Download download =
                tab.page().waitForDownload(() -> tab.button("Download").click());
        assertThat(download.path()).hasBinaryContent(body);
    }
}
