package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QueuePagesTest extends BrowserTest {
    @Test
    void aQueueShowsEachKindOfMessageAndTheKeyThatIsStuck() throws Exception {
        client.declare("payments", Map.of());
        client.send("payments", "hopeless");
        client.deadLetter("payments", "card declined");
        for (String id : List.of("first", "second", "third")) {
            client.send("payments", TrafficClient.message(id).headers(Map.of("x-order-key", "account-7")), id);
        }
        client.fail("payments", "bank is down", 3_600_000);
        client.send("payments", "taken", "a", "b", "c");
        client.channel().basicConsume("payments", false, "worker", (tag, delivery) -> {}, tag -> {});
        client.send("payments", TrafficClient.message("later").headers(Map.of("x-deliver-in", 3_600_000)), "");

        tab.open("/queues");
        assertThat(tab.rows().first().locator("td"))
                .containsText(new String[] {"payments", "3", "1", "1", "1", "2", "1"});

        tab.passRefreshInterval();
        tab.link("payments").click();
        assertThat(tab.page().locator(".tile strong")).hasText(new String[] {"3", "1", "1", "1", "2", "1"});
        assertThat(tab.card("Consumers")).containsText("worker");
        assertThat(tab.card("Stuck keys").locator("td")).containsText(new String[] {"account-7", "Retrying", "2"});
        assertThat(tab.card("Oldest messages").locator("tbody tr").first()).containsText("first");

        tab.link("account-7").click();
        assertThat(tab.rows().locator(".badge")).hasText(new String[] {"Blocked", "Blocked", "Retrying"});
    }

    @Test
    void tenThousandQueuesArePagedSortedAndFilteredByTheBroker() throws Exception {
        for (int n = 0; n < 10_000; n++) {
            client.channel().queueDeclareNoWait("tenant-%04d".formatted(n), true, false, false, Map.of());
        }
        client.send("tenant-9876", "a", "b");
        Locator names = tab.rows().locator(".name");
        tab.open("/queues");
        assertThat(names).hasCount(50);

        tab.button("Next").click();
        assertThat(tab.content()).containsText("51–100 of 10,000");
        assertThat(names.first()).hasText("tenant-0050");

        tab.button("Ready").click();
        assertThat(names.first()).hasText("tenant-9876");

        tab.field("Filter queues").pressSequentially("987");
        assertThat(names).hasCount(20);
        assertThat(tab.field("Filter queues")).isFocused();

        tab.page().reload();
        assertThat(names).hasCount(20);
        assertThat(names.first()).hasText("tenant-9876");

        tab.go("/queues?page=999");
        assertThat(names.first()).hasText("tenant-0000");
    }

    @Test
    void aQueueIsCreatedBoundPublishedToPurgedAndDeleted() throws Exception {
        tab.open("/queues");
        assertThat(tab.content()).containsText("No queues yet");
        tab.button("New queue").click();
        tab.field("Name").fill("orders");
        tab.button("Add argument").click();
        tab.field("Name of argument").fill("x-max-length");
        tab.field("Value of x-max-length").fill("100");
        tab.button("Create queue").click();
        tab.link("Settings").click();
        assertThat(tab.row("x-max-length")).containsText("100");

        tab.link("Bindings").click();
        tab.button("New binding").click();
        tab.field("From exchange").fill("amq.topic");
        tab.field("Routing key").fill("order.#");
        tab.button("Bind").click();
        tab.link("amq.topic").click();
        assertThat(tab.heading()).hasText("amq.topic");
        assertThat(tab.row("order.#")).containsText("orders");

        tab.content().getByText("Publish").click();
        tab.field("Routing key").fill("refund.asked");
        tab.button("Publish").click();
        assertThat(tab.alert()).containsText("reached no queue");
        tab.field("Routing key").fill("order.placed");
        tab.field("Order key").fill("order-1");
        tab.button("Publish").click();
        assertThat(tab.content().getByRole(AriaRole.STATUS)).containsText("Published test-");
        tab.link("See what happened to it").click();
        assertThat(tab.card("Details")).containsText("order-1");
        assertThat(client.ready("orders")).isOne();

        tab.go("/queues/%2F/orders?tab=bindings");
        tab.button("Unbind…").click();
        tab.button("Unbind").click();
        assertThat(tab.row("order.#")).hasCount(0);
        tab.button("Purge…").click();
        tab.button("Purge").click();
        assertThat(tab.count("Ready")).hasText("0");
        tab.button("Delete…").click();
        tab.button("Delete queue").click();
        assertThat(tab.content()).containsText("No queues yet");

        tab.page().goBack();
        assertThat(tab.alert()).containsText("no queue of this name");
    }

    @Test
    void theSlowestMessagesAreListed() throws Exception {
        client.declare("payments", Map.of());
        client.send("payments", "slow");
        tab.open("/queues/%2F/payments");
        client.send("payments", "quick");
        client.drain("payments");

        tab.link("Slowest messages").click();

        assertThat(tab.card("Slowest messages").locator(".wide a")).hasText(new String[] {"slow", "quick"});
    }

    @Test
    void aConnectionShowsItsConsumersAndCanBeClosed() throws Exception {
        client.declare("payments", Map.of());
        client.channel().basicConsume("payments", false, "worker", (tag, delivery) -> {}, tag -> {});
        tab.open("/connections");

        tab.row("guest").locator("a").click();
        assertThat(tab.card("Consumers")).containsText("payments");
        tab.button("Close…").click();
        tab.button("Close connection").click();

        await().until(() -> !client.channel().getConnection().isOpen());
    }
}
