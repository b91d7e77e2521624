package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A bulk action touches what its dialog showed, once. */
class BulkActionExactnessTest extends BrowserTest {
    private static final Map<String, Object> LATER = Map.of("x-deliver-in", 3_600_000);

    @BeforeEach
    void declare() throws IOException {
        client.declare("payments", Map.of("x-dedup-window", 3_600_000));
        client.declare("audit", Map.of());
    }

    @Test
    void underLiveTrafficAResendCopiesWhatItCountedThoughItsAnswerIsLost() throws Exception {
        TrafficClient other = new TrafficClient(broker.channel());
        AtomicInteger sent = new AtomicInteger();
        AtomicBoolean over = new AtomicBoolean();
        FutureTask<Void> traffic = new FutureTask<>(() -> {
            while (!over.get()) {
                other.send("payments", String.valueOf(sent.get()));
                sent.incrementAndGet();
            }
            return null;
        });
        tab.open("/");
        new Thread(traffic).start();
        int counted;
        try {
            await().until(() -> sent.get() > 10);
            tab.go("/search?queue=payments&to=2999-01-01T23:59:00Z");
            dryRunResend();
            counted = Integer.parseInt(
                    tab.dialog().locator("strong").first().innerText().replaceAll("\\D", ""));
            int atDryRun = sent.get();
            await().until(() -> sent.get() > atDryRun + 7);
            tab.page()
                    .route(
                            "**/confirm",
                            route -> {
                                route.fetch();
                                route.abort();
                            },
                            new Page.RouteOptions().setTimes(1));
            Locator confirm = tab.button("Resend %,d".formatted(counted));

            confirm.click();
            assertThat(tab.alert()).containsText("may have begun");
            assertThat(tab.dialog()).not().containsText("Nothing has changed");
            confirm.click();

            assertThat(tab.toast()).hasText("Resent %,d messages.".formatted(counted));
        } finally {
            over.set(true);
            traffic.get();
        }
        assertThat(client.ready("audit")).isEqualTo(counted);
    }

    @Test
    void aResendThatMeetsARestartEndsWithEachMessageOnce() throws Exception {
        broker.settings().httpPort(portThatStaysFree());
        restart();
        for (int i = 0; i < 600; i++) {
            client.send("payments", String.valueOf(i));
        }
        tab.open("/search?queue=payments&to=2999-01-01T23:59:00Z");
        dryRunResend();
        tab.page()
                .route(
                        "**/confirm",
                        route -> {
                            route.fetch();
                            route.abort();
                        },
                        new Page.RouteOptions().setTimes(1));
        Locator confirm = tab.button("Resend 600");
        confirm.click();
        assertThat(tab.alert()).containsText("may have begun");

        restart();
        confirm.click();

        assertThat(tab.toast()).hasText("Resent 600 messages.");
        assertThat(client.ready("audit")).isEqualTo(600);
    }

    @Test
    void whatIsDelayedOrDiesWhileTheDialogIsOpenIsLeftAlone() throws Exception {
        client.send("audit", "dead", "dies later");
        client.deadLetter("audit", "no");
        delay("a");
        delay("b");
        tab.open("/search?state=delayed&to=2999-01-01T23:59:00Z");
        tab.button("Cancel…").click();
        tab.button("Cancel 2").waitFor();
        delay("c");
        tab.button("Cancel 2").click();
        assertThat(tab.toast()).hasText("Cancelled 2 delayed messages.");
        assertThat(broker.api().get("/api/messages/%2F?state=delayed").json().findValuesAsText("message_id"))
                .containsExactly("c");

        client.send("payments", "dead too");
        client.deadLetter("payments", "no");
        tab.go("/search?state=dead");
        tab.button("Resend…").click();
        tab.field("To queue").fill("payments");
        tab.button("Dry run").click();
        tab.button("Resend 2").waitFor();
        client.deadLetter("audit", "no");
        tab.button("Resend 2").click();

        assertThat(tab.toast()).hasText("Resent 2 messages.");
        assertThat(client.drain("payments")).containsExactly("dead", "dead too");
    }

    @Test
    void aResendByTimeTakesItsLastSecondAndLeavesWhatWasNotToBeDelivered() throws Exception {
        delay("cancelled");
        broker.api()
                .post("/api/messages/%2F/cancel", Map.of("filter", Map.of("id", "cancelled")))
                .ok();
        delay("not due");
        client.send("payments", "first", "first", "last");
        String last = broker.api()
                .get("/api/messages/%2F?id=last")
                .json()
                .at("/items/0/published_at")
                .asText();
        tab.open("/search?to=" + Instant.parse(last).truncatedTo(ChronoUnit.SECONDS));
        tab.field("Queue").fill("payments");
        tab.button("Search").click();
        tab.page().waitForURL("**queue=payments**");
        tab.awaitLoaded();

        dryRunResend();

        assertThat(tab.dialog()).containsText("2 messages will be copied to the end of audit: 2 queued.");
        assertThat(tab.alert()).hasText("Left alone: 1 cancelled, 1 not due yet, 1 dropped as a duplicate.");
        tab.button("Resend 2").click();
        assertThat(tab.toast()).containsText("Resent 2 messages");
        assertThat(client.drain("audit")).containsExactly("first", "last");
    }

    @Test
    void aMessagesPageActsOnTheDeadLetterOfTheQueueThatItWasOpenedFrom() throws Exception {
        deadLetterInBoth(Map.of());
        tab.open("/dead/%2F/mail.dead");
        assertThat(tab.card("Oldest first")).containsText("no mailbox");
        tab.link("order").click();
        assertThat(tab.card("Its other dead letters")).containsText("card declined");

        tab.button(tab.page().locator(".page-header"), "Redrive…").click();
        assertThat(tab.dialog()).containsText("1 to mail");
        tab.button("Redrive 1").click();

        assertThat(tab.card("Its dead letters")).isVisible();
        assertThat(tab.button(tab.page().locator(".page-header"), "Discard…")).hasCount(0);
        assertThat(List.of(client.ready("mail"), client.ready("billing"), client.ready("billing.dead")))
                .containsExactly(1L, 0L, 1L);
    }

    @Test
    void twoDeadLettersOfOneMessageInOneQueueAreTwoRows() throws Exception {
        deadLetterInBoth(Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "audit"));
        tab.open("/dead/%2F/audit");
        Locator rows = tab.card("Oldest first").locator("tbody tr");
        assertThat(rows).containsText(new String[] {"no mailbox", "card declined"});

        rows.first().locator("input").check();
        assertThat(rows.last().locator("input")).not().isChecked();
        tab.button(tab.card("Oldest first"), "Discard…").click();
        tab.button("Discard 1").click();

        assertThat(rows).hasCount(1);
        assertThat(rows).containsText("card declined");
    }

    @Test
    void aRedriveToADeletedQueuePromisesNothingAndIsNoSuccess() throws Exception {
        client.send("payments", "a");
        client.deadLetter("payments", "no");
        tab.open("/dead/%2F/payments.dead");
        tab.button("Redrive all…").click();
        tab.button("Redrive 1").waitFor();
        client.channel().queueDelete("payments");

        tab.button("Redrive 1").click();
        assertThat(tab.alert()).hasText("Redrove 0 dead letters, and skipped 1 whose queue is deleted.");
        tab.button("Close").click();
        tab.button("Redrive all…").click();

        assertThat(tab.dialog()).containsText("nothing to redrive");
        assertThat(tab.alert()).hasText("Left alone: 1 whose queue is deleted.");
    }

    private void dryRunResend() {
        tab.button("Resend…").click();
        tab.field("To queue").fill("audit");
        tab.button("Dry run").click();
        assertThat(tab.dialog()).containsText("will be copied");
    }

    private void delay(String id) throws Exception {
        client.send("payments", TrafficClient.message(id).headers(LATER), id);
    }

    private void deadLetterInBoth(Map<String, Object> arguments) throws Exception {
        for (String queue : List.of("billing", "mail")) {
            client.declare(queue, arguments);
            client.channel().queueBind(queue, "amq.fanout", "");
        }
        client.publish("amq.fanout", "", TrafficClient.message("order"), new byte[0]);
        client.deadLetter("mail", "no mailbox");
        client.deadLetter("billing", "card declined");
    }

    private void restart() throws Exception {
        broker.restart();
        client = new TrafficClient(broker.channel());
    }

    /** Below the ports that the system hands out, so that no other socket gets it while the broker is down. */
    private static int portThatStaysFree() throws IOException {
        for (int port = 26_000; ; port++) {
            try (var probe = new ServerSocket(port, 0, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (BindException taken) {
                // The next may be free.
            }
        }
    }
}
