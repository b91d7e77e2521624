package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import dev.waypost.http.fixture.HttpTestBroker;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SignInTest extends BrowserTest {
    @Test
    void aLinkLeadsThroughTheSignInToItsPage() throws Exception {
        client.declare("orders", Map.of());
        tab.load("/queues/%2F/orders");

        tab.signIn("guest", "wrong");
        assertThat(tab.alert()).containsText("password");

        tab.signIn("guest", "guest");
        assertThat(tab.heading()).hasText("orders");

        tab.page().reload();
        assertThat(tab.heading()).hasText("orders");

        tab.button("Sign out").click();
        assertThat(tab.field("User name")).isFocused();
        tab.page().reload();
        assertThat(tab.field("User name")).isFocused();
    }

    @Test
    void aSessionThatEndsAsksForANewOneAndKeepsThePlace() {
        tab.open("/exchanges");

        tab.page().context().clearCookies();
        tab.passRefreshInterval();
        assertThat(tab.content()).containsText("Your session has ended");

        tab.signIn("guest", "guest");
        assertThat(tab.heading()).hasText("Exchanges");
    }

    @Test
    void aUserSeesOnlyTheControlsThatTheyMayUse() throws Exception {
        client.declare("orders", Map.of());
        client.declare("salaries", Map.of());
        client.send("orders", "order-1");
        client.send("salaries", "salary-1");
        broker.user("reader", "management");
        broker.permit("reader", "/", "", "", "^orders$");
        Locator actions = tab.content().locator(".actions > *");

        tab.openAs("reader", HttpTestBroker.PASSWORD, "/queues/%2F/orders");
        assertThat(tab.page().locator(".sidebar a")).hasText(new String[] {
            "Waypost", "Overview", "Search", "Dead letters", "Queues", "Exchanges", "Connections", "Cluster"
        });
        assertThat(actions).hasText(new String[] {"Search", "Purge…"});

        tab.link("order-1").click();
        assertThat(tab.card("Body")).containsText("order-1");
        assertThat(actions).hasText(new String[] {"Download"});

        tab.go("/queues/%2F/salaries");
        assertThat(tab.count("Ready")).hasText("1");
        assertThat(actions).hasCount(0);
        assertThat(tab.content()).not().containsText("salary-1");

        tab.go("/users");
        assertThat(tab.content()).containsText("Not allowed");
    }

    @Test
    void anEmptyPageSaysWhereTheUserCannotLook() {
        broker.api().put("/api/vhosts/eu", "").ok();
        broker.user("watcher", "monitoring");
        broker.permit("watcher", "/", "", "", ".*");

        tab.openAs("watcher", HttpTestBroker.PASSWORD, "/dead");
        assertThat(tab.content()).containsText("not shown in virtual host eu");

        tab.find("1234");
        assertThat(tab.content()).containsText("not searched in virtual host eu");
    }
}
