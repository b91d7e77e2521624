package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LiveRefreshTest extends BrowserTest {
    @BeforeEach
    void declare() throws IOException {
        client.declare("first", Map.of());
        client.declare("second", Map.of());
    }

    @Test
    void theFocusMovesWithItsRow() throws Exception {
        Locator names = tab.rows().locator(".name");
        tab.open("/queues?sort=messages_ready&order=desc");
        tab.link("first").focus();

        client.send("second", "a");
        tab.passRefreshInterval();
        assertThat(names).hasText(new String[] {"second", "first"});
        assertThat(tab.link("first")).isFocused();

        client.send("first", "a", "b");
        tab.passRefreshInterval();
        assertThat(names).hasText(new String[] {"first", "second"});
        assertThat(tab.link("first")).isFocused();
    }

    @Test
    void selectedTextHoldsThePageStill() throws Exception {
        tab.open("/queues/%2F/first");
        tab.count("Ready").selectText();
        client.send("first", "a");
        List<String> requests = new ArrayList<>();
        tab.page().onRequest(request -> requests.add(request.url()));

        tab.passRefreshInterval();
        tab.passRefreshInterval();
        assertThat(tab.page().evaluate("getSelection().toString()")).isEqualTo("0");
        assertThat(requests).isEmpty();

        tab.page().evaluate("getSelection().removeAllRanges()");
        tab.passRefreshInterval();
        assertThat(tab.count("Ready")).hasText("1");
    }

    @Test
    void figuresStayButAreMarkedWhileTheBrokerIsOutOfReach() throws Exception {
        client.send("first", "a");
        tab.open("/queues/%2F/first");

        tab.page().context().setOffline(true);
        tab.passRefreshInterval();
        assertThat(tab.alert()).containsText("The broker does not answer. This is how things stood at");
        assertThat(tab.count("Ready")).hasText("1");

        client.send("first", "b");
        tab.page().context().setOffline(false);
        tab.passRefreshInterval();
        assertThat(tab.count("Ready")).hasText("2");
        assertThat(tab.alert()).hasCount(0);
    }

    @Test
    void theOverviewChartsTheBacklogAndNamesWhatWasLost() throws Exception {
        tab.open("/");
        assertThat(tab.card("Needs attention")).containsText("Nothing found");

        client.send("first", "a", "b", "c");
        client.send("nowhere", "lost");
        await().until(() -> broker.api()
                .get("/api/samples")
                .json()
                .findValuesAsText("ready")
                .contains("3"));
        tab.passRefreshInterval();

        assertThat(tab.count("Ready")).hasText("3");
        assertThat(tab.card("Backlog").locator("dd")).hasText(new String[] {"3", "0", "0"});
        assertThat(tab.card("Backlog").locator(".line.series-0"))
                .hasAttribute("d", Pattern.compile("100.00 25.00(h0)?$"));
        tab.card("Needs attention").getByText("1 message reached no queue").click();
        assertThat(tab.card("The only match")).containsText("lost");
    }
}
