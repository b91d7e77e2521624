package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BulkActionDialogsTest extends BrowserTest {
    @BeforeEach
    void declare() throws IOException {
        client.declare("payments", Map.of());
    }

    @Test
    void aSelectionIsResentAfterADryRun() throws Exception {
        client.send("payments", "a", "b", "c");
        client.drain("payments");
        tab.open("/search");

        tab.field("Select a").check();
        tab.field("Select c").check();
        tab.button("Resend…").click();
        tab.field("To queue").fill("paymnets");
        tab.button("Dry run").click();
        assertThat(tab.alert()).containsText("paymnets");

        tab.field("To queue").fill("payments");
        tab.button("Dry run").click();
        assertThat(tab.dialog()).containsText("2 messages will be copied");
        assertThat(client.ready("payments")).isZero();

        tab.button("Resend 2").click();
        assertThat(tab.toast()).hasText("Resent 2 messages.");
        assertThat(client.drain("payments")).containsExactly("a", "c");
    }

    @Test
    void allThatMatchLeavesOutWhatCameAfterTheSearch() throws Exception {
        client.declare("audit", Map.of());
        client.send("payments", "a", "b");
        tab.open("/search?queue=payments");
        client.send("payments", "unseen");

        tab.button("Resend…").click();
        tab.field("To queue").fill("audit");
        tab.button("Dry run").click();
        tab.button("Resend 2").click();

        assertThat(tab.toast()).hasText("Resent 2 messages.");
        assertThat(client.drain("audit")).containsExactly("a", "b");
    }

    @Test
    void aDelayedMessageIsReleasedOrCancelled() throws Exception {
        for (String id : List.of("wanted", "unwanted")) {
            client.send("payments", TrafficClient.message(id).headers(Map.of("x-deliver-in", 3_600_000)), id);
        }
        tab.open("/search?q=unwanted");
        tab.button("Cancel…").click();
        tab.button("Cancel 1").click();
        assertThat(tab.events().last()).hasText("Cancelled");

        tab.find("wanted");
        tab.button("Release now…").click();
        tab.button("Release 1").click();
        assertThat(tab.events().last()).hasText("Queued");
        assertThat(client.drain("payments")).containsExactly("wanted");
    }

    @Test
    void deadLettersAreRedrivenOrDiscardedByError() throws Exception {
        client.send("payments", "a", "b", "c");
        client.deadLetter("payments", "bank is down");
        client.deadLetter("payments", "");
        client.deadLetter("payments", "bank is down");
        tab.open("/");
        tab.card("Needs attention").getByText("3 dead letters").click();
        Locator groups = tab.card("By error").locator("tbody tr");
        assertThat(groups).containsText(new String[] {"bank is down", "No error was reported"});

        tab.button(groups.last(), "Discard…").click();
        assertThat(tab.dialog()).containsText("1 dead letter will be dropped");
        tab.button("Not now").click();

        tab.button(groups.first(), "Redrive…").click();
        tab.button("Redrive 2").click();
        assertThat(groups).hasCount(1);
        assertThat(client.drain("payments")).containsExactly("a", "c");

        tab.button("Discard all…").click();
        assertThat(tab.dialog()).containsText("1 dead letter will be dropped");
        assertThat(client.ready("payments.dead")).isOne();
        client.send("payments", "unseen");
        client.deadLetter("payments", "died after the dry run");
        tab.button("Discard 1").click();
        assertThat(tab.toast()).hasText("Discarded 1 dead letter.");
        assertThat(client.drain("payments.dead")).containsExactly("unseen");
    }

    @Test
    void oneDeadLetterIsRedrivenFromItsTimeline() throws Exception {
        client.send("payments", "a", "b");
        client.deadLetter("payments", "bank is down");
        client.deadLetter("payments", "bank is down");
        tab.open("/search?q=b");

        tab.button("Redrive…").click();
        tab.button("Redrive 1").click();

        assertThat(tab.toast()).hasText("Redrove 1 dead letter.");
        assertThat(client.drain("payments")).containsExactly("b");
    }

    /** A real job ends too soon to be watched, so the browser gets mocked replies. */
    @Test
    void aLongJobShowsItsProgressAndCanBeStopped() throws Exception {
        client.send("payments", "a");
        client.deadLetter("payments", "bank is down");
        AtomicBoolean stopped = new AtomicBoolean();
        tab.page().route("**/redrive", route -> route.fulfill(job("done", 0)));
        tab.page().route("**/api/jobs/7/confirm", route -> route.fulfill(job("running", 100)));
        tab.page().route("**/api/jobs/7", route -> {
            stopped.compareAndSet(false, route.request().method().equals("DELETE"));
            route.fulfill(job(stopped.get() ? "stopped" : "running", 400));
        });
        tab.open("/dead/%2F/payments.dead");

        tab.button("Redrive all…").click();
        tab.button("Redrive 1,000").click();
        assertThat(tab.dialog()).containsText("Redrove 400 of 1,000");
        assertThat(tab.dialog().locator("progress")).hasAttribute("value", "400");

        tab.button("Stop").click();
        assertThat(tab.toast()).hasText("Stopped. Redrove 400 dead letters.");
    }

    private static Route.FulfillOptions job(String state, int done) {
        return new Route.FulfillOptions().setBody("""
                {"id": "7", "state": "%s", "count": 1000, "done": %d, "skipped": 0, "groups": {}}""".formatted(state, done));
    }
}
