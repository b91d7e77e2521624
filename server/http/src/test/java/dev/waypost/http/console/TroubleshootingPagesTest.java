package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TroubleshootingPagesTest extends BrowserTest {
    @Test
    void aQueueLinksWhoeverHoldsItsMessagesUntilTheyAreSettled() throws Exception {
        client.declare("orders", Map.of());
        client.send("orders", "1", "2", "3", "4", "5", "6");
        Channel holder = broker.connect(factory -> factory.getClientProperties().put("connection_name", "Billing"))
                .createChannel();
        holder.basicGet("orders", false);
        holder.basicGet("orders", false);
        broker.api().post("/api/gateway/%2F/queues/orders/pull", Map.of()).ok();
        holder.basicConsume("orders", false, "worker", new DefaultConsumer(holder));
        await().until(() -> client.ready("orders") == 0);
        holder.basicCancel("worker");

        tab.open("/queues/%2F/orders");
        Locator holders = tab.card("Unacked without a consumer");
        assertThat(holders.locator("td.name"))
                .hasText(new String[] {"The cancelled consumer worker", "basic.get", "A pull over HTTP"});
        assertThat(holders.locator("td.number")).hasText(new String[] {"3", "2", "1"});
        tab.row("basic.get").locator("a").click();
        assertThat(holders.locator("td a")).hasText(new String[] {"orders", "orders"});

        tab.go("/connections");
        tab.field("Filter connections").fill("bill");
        assertThat(tab.rows()).hasCount(1);
        assertThat(tab.rows().locator("td").last()).hasText("5");

        holder.basicAck(4, true);
        holder.basicQos(0);
        tab.go("/queues/%2F/orders");
        assertThat(holders.locator("td.number")).hasText(new String[] {"1", "1"});
    }

    @Test
    void deadLettersArePagedAndGroupedWithoutTheirNumbers() throws Exception {
        client.declare("orders", Map.of());
        for (int i = 1; i <= 53; i++) {
            client.send("orders", "order-" + i);
            client.deadLetter("orders", i == 2 ? "timeout after 30 s" : "no order " + i);
        }
        client.send("orders", "alive");
        client.send("orders.dead", "stray");

        tab.open("/dead/%2F/orders");
        Locator letters = tab.card("Oldest first").locator("tbody tr");
        assertThat(tab.card("By error").locator(".error")).hasText(new String[] {"no order *", "timeout after 30 s"});
        assertThat(letters).hasCount(50);
        tab.button("Next").click();
        assertThat(letters.locator(".line a")).hasText(new String[] {"order-51", "order-52", "order-53"});

        tab.button(tab.row("no order *"), "List").click();
        assertThat(tab.card("Oldest first")).containsText("1–50 of 52");
        tab.button(tab.row("no order *"), "Discard…").click();
        tab.button("Discard 52").click();
        await().until(() -> client.ready("orders.dead") == 2);
    }

    @Test
    void aDelayedMessageShowsWhenItIsDueAndATransactionOnlyItsOwnMessages() throws Exception {
        client.declare("orders", Map.of());
        client.declare("checks", Map.of());
        Map<String, Object> prepare = Map.of("x-prepare", "tx", "x-prepare-check", "checks", "x-prepare-timeout", 1);
        for (String id : List.of("a", "b", "c")) {
            client.send("orders", TrafficClient.message(id).headers(prepare), id);
        }
        await().until(() -> client.ready("checks") >= 15);

        tab.open("/undecided");
        tab.link("tx").click();
        assertThat(tab.rows().locator(".wide a")).hasText(new String[] {"c", "b", "a"});

        tab.go("/publish?routing_key=orders");
        tab.field("Delay").fill("2 days 90 min");
        tab.button("Publish").click();
        assertThat(tab.content()).containsText("Published");
        tab.go("/search?queue=orders");
        assertThat(tab.row("Delayed")).containsText("in 2 d 1 h");
    }

    @Test
    void aPolicyShowsWhatItMatchesBeforeAndAfterSavingAndWhoShadowsIt() throws Exception {
        for (String queue : List.of("orders.eu", "orders.us", "mail")) {
            client.declare(queue, Map.of());
        }
        broker.api()
                .put(
                        "/api/policies/%2F/europe",
                        Map.of("pattern", "eu$", "priority", 5, "definition", Map.of("max-length", 9)))
                .ok();
        tab.open("/policies");
        tab.button("New policy").click();
        tab.field("Name").fill("orders");
        tab.field("Pattern").fill("^orders");
        assertThat(tab.dialog().locator(".chip")).hasText(new String[] {"orders.eu (shadowed)", "orders.us"});
        assertThat(tab.dialog()).containsText("shadowed by europe");
        tab.field("Name of setting").fill("message-ttl");
        tab.field("Value of message-ttl").fill("1h");
        tab.field("Priority").fill("6");
        assertThat(tab.dialog()).containsText("It takes over from europe");
        tab.button("Save policy").click();

        assertThat(tab.row("eu$")).containsText("Shadowed by orders");
        tab.link("2 of 2 matched").click();
        assertThat(tab.card("Matches").locator("td.name")).hasText(new String[] {"orders.eu", "orders.us"});

        tab.button("Edit").click();
        tab.field("Priority").fill("4");
        tab.field("Pattern").fill("eu");
        assertThat(tab.dialog().locator(".chip"))
                .hasText(new String[] {"orders.eu (shadowed)", "orders.us (no longer)"});
    }

    @Test
    void aFormTakesWhatPeopleTypeAndSaysWhatToCorrect() throws Exception {
        tab.open("/queues");
        tab.button("New queue").click();
        tab.field("Name").fill("  orders ");
        tab.button("Add argument").click();
        tab.field("Name of argument").fill("x-message-ttl");
        for (String[] wrong : new String[][] {
            {"-1", "x-message-ttl must be 0 or more, not -1"}, {"soon", "x-message-ttl must be a time such as"}
        }) {
            tab.field("Value of x-message-ttl").fill(wrong[0]);
            tab.button("Create queue").click();
            assertThat(tab.alert()).containsText(wrong[1]);
        }
        tab.field("Value of x-message-ttl").fill(" 60s");
        tab.button("Add argument").click();
        tab.field("Name of argument").last().fill("x-max-length-bytes");
        tab.field("Value of x-max-length-bytes").fill("1.5 MB");
        tab.button("Create queue").click();

        assertThat(tab.toast()).hasText("Created queue orders.");
        client.declare("orders", Map.of("x-message-ttl", 60_000, "x-max-length-bytes", 1_500_000));
    }

    @Test
    void onAPhoneTheMenuOpensWithEverySectionOnScreen() {
        tab.page().setViewportSize(360, 640);
        tab.open("/");
        tab.button("Menu").click();

        assertThat(tab.link("Definitions")).isVisible();
        for (Locator entry : tab.page().locator(".sidebar a").all()) {
            assertThat(entry).isInViewport();
        }
        tab.link("Definitions").click();
        assertThat(tab.heading()).hasText("Definitions");
        assertThat(tab.link("Queues")).isHidden();
    }
}
