package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Whatever a name holds, it is shown as it is, and links to it work. */
class TextEscapingTest extends BrowserTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>\"'&amp; ${1} a/b?c=%2F#+é";
    private static final String IN_A_PATH = URLEncoder.encode(MARKUP, UTF_8).replace("+", "%20");

    @Test
    void namesHeadersErrorsAndBodiesStayText() throws Exception {
        client.declare(MARKUP, Map.of(MARKUP, MARKUP));
        client.channel().exchangeDeclare(MARKUP, "direct");
        client.channel().queueBind(MARKUP, MARKUP, MARKUP);
        var properties = TrafficClient.message(MARKUP)
                .correlationId(MARKUP)
                .contentType("text/html")
                .headers(Map.of(MARKUP, MARKUP, "x-order-key", MARKUP));
        client.publish(MARKUP, MARKUP, properties, MARKUP.getBytes(UTF_8));
        client.deadLetter(MARKUP, MARKUP);
        client.channel().basicConsume(MARKUP, false, MARKUP, (tag, delivery) -> {}, tag -> {});

        tab.open("/queues");
        tab.link(MARKUP).click();
        assertThat(tab.heading()).hasText(MARKUP);
        assertShownAsText(tab.card("Consumers"));
        tab.link("Settings").click();
        assertShownAsText(tab.card("Arguments and policy"));
        tab.link("Bindings").click();
        tab.card("Bindings").locator("tr:last-child a").first().click();
        assertThat(tab.content().locator(".parent")).hasText("Exchanges");
        assertShownAsText(tab.card("Bindings"));
        tab.button("Unbind…").click();
        assertShownAsText(tab.dialog());
        tab.button("Unbind").click();
        assertShownAsText(tab.toast());

        tab.find(MARKUP);
        for (String card : List.of("Timeline", "Details", "Body", "Headers")) {
            assertShownAsText(tab.card(card));
        }
        assertThat(tab.field("Id, order key or correlation id")).hasValue(MARKUP);

        for (String place :
                List.of("/", "/dead", "/dead/%2F/" + IN_A_PATH + ".dead", "/exchanges", "/users/" + IN_A_PATH)) {
            tab.go(place);
            assertShownAsText(tab.content());
        }
    }

    @Test
    void aBrokenLinkSaysSo() {
        tab.open("/queues/%2F/cut-off%2");
        assertThat(tab.content()).containsText("No such page");

        tab.go("/queues/%2F/..");
        assertThat(tab.alert()).containsText("cannot address");
    }

    private void assertShownAsText(Locator place) {
        assertThat(place).containsText(MARKUP);
        assertThat(tab.page().locator("b, img[src=x]")).hasCount(0);
    }
}
