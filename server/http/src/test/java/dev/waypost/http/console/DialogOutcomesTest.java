package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Mouse;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A dialog shows the current count, and reports what really happened. */
class DialogOutcomesTest extends BrowserTest {
    private static final Map<String, Object> LATER = Map.of("x-deliver-in", 3_600_000);

    @BeforeEach
    void declare() throws IOException {
        client.declare("payments", Map.of("x-dedup-window", 3_600_000));
    }

    @Test
    void noMoreAreDroppedThanWereCountedAndDelayedOnesAreNamed() throws Exception {
        tab.open("/queues/%2F/payments");
        tab.button("Live").click();
        client.send("payments", "a");
        client.send("payments", TrafficClient.message("later").headers(LATER), "later");

        tab.button("Purge…").click();
        assertThat(tab.dialog()).containsText("drops the 1 message waiting");
        assertThat(tab.dialog()).containsText("1 delayed message will still arrive");
        client.send("payments", "b");
        tab.button("Purge").click();
        assertThat(tab.dialog()).containsText("drops the 2 messages waiting");
        assertThat(client.ready("payments")).isEqualTo(2);
        tab.field("Also drop any that arrive meanwhile").check();
        client.send("payments", "c");
        tab.button("Purge").click();
        assertThat(tab.toast()).hasText("Purged 3 messages from payments.");

        tab.button("Delete…").click();
        assertThat(tab.dialog()).containsText("1 delayed message will go to waypost.unroutable");
        client.send("payments", "d");
        tab.button("Delete queue").click();
        assertThat(tab.dialog()).containsText("the 1 message in it");
        tab.button("Cancel").click();

        tab.go("/vhosts");
        tab.button("Delete…").click();
        assertThat(tab.dialog()).containsText("2 messages (1 delayed)");
        client.send("payments", "e");
        tab.field("Type its name to confirm").fill("/");
        tab.button("Delete virtual host").click();
        assertThat(tab.dialog()).containsText("3 messages (1 delayed)");
        assertThat(client.ready("payments")).isEqualTo(2);
    }

    @Test
    void aPurgeWhoseAnswerAProxyLostCountsAgain() throws Exception {
        client.send("payments", "a");
        tab.open("/queues/%2F/payments");
        tab.button("Purge…").click();
        assertThat(tab.dialog()).containsText("drops the 1 message waiting");
        tab.page().route("**/contents?*", route -> {
            route.fetch();
            route.fulfill(new Route.FulfillOptions().setStatus(502));
        });

        tab.button("Purge").click();

        assertThat(tab.dialog()).containsText("drops the 0 messages waiting");
    }

    @Test
    void aDoubleClickPublishesOnceAndADuplicateIsCalledOne() throws Exception {
        tab.open("/publish?routing_key=payments");
        tab.button("Publish").hover();
        tab.page().mouse().down();
        tab.page().mouse().up();
        assertThat(tab.content()).containsText("Published test-");
        // The second half of a double click, after the first has been answered.
        tab.button("Publish").hover();
        tab.page().mouse().down(new Mouse.DownOptions().setClickCount(2));
        tab.page().mouse().up(new Mouse.UpOptions().setClickCount(2));

        client.send("payments", "seen");
        tab.field("Message id").fill("seen");
        tab.button("Publish").click();

        assertThat(tab.alert()).containsText("Dropped seen as a duplicate");
        assertThat(client.ready("payments")).isEqualTo(2);
    }

    @Test
    void aPublishThatGotNoAnswerIsSentAgainOnlyIfItDidNotArrive() throws Exception {
        tab.open("/publish?routing_key=payments");
        pressPublishUnanswered(route -> {
            route.fetch();
            route.abort();
        });
        tab.button("Publish").click();
        assertThat(tab.alert()).containsText("was not sent again");
        assertThat(client.ready("payments")).isOne();

        tab.field("Body").fill("another");
        pressPublishUnanswered(Route::abort);
        tab.button("Publish").click();
        assertThat(tab.content()).containsText("Published test-");
        assertThat(client.ready("payments")).isEqualTo(2);
    }

    private void pressPublishUnanswered(Consumer<Route> loss) {
        tab.page().route("**/api/exchanges/**/publish", loss, new Page.RouteOptions().setTimes(1));
        tab.button("Publish").click();
        assertThat(tab.alert()).containsText("may have been published");
    }

    @Test
    void whatExistsIsNotCreatedAndWhatWasDeletedIsNotSaved() throws Exception {
        client.declare("plain", Map.of());
        broker.user("ann", "management");
        tab.open("/queues");
        tab.button("New queue").click();
        tab.field("Name").fill("plain");
        tab.button("Create queue").click();
        assertThat(tab.alert()).hasText("A queue named plain exists already.");
        tab.button("Cancel").click();

        tab.go("/users/ann");
        tab.button("Edit").click();
        broker.api().delete("/api/users/ann").ok();
        tab.button("Save user").click();

        assertThat(tab.alert()).hasText("User ann has been deleted meanwhile.");
        broker.api().get("/api/users/ann").reason(404);
    }
}
