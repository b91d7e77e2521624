package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class AdminPagesTest extends BrowserTest {
    @Test
    void aPolicyIsCreatedCorrectedAndDeleted() throws Exception {
        client.declare("payments", Map.of());
        tab.open("/policies");
        tab.button("New policy").click();
        tab.field("Name").fill("limits");
        tab.field("Pattern").fill("^pay");
        tab.field("Name of setting").fill("max-length");
        tab.field("Value of max-length").fill("many");
        tab.button("Save policy").click();
        assertThat(tab.alert()).containsText("max-length");
        tab.field("Value of max-length").fill("5");
        tab.button("Save policy").click();

        tab.button("Edit").click();
        tab.field("Value of max-length").fill("1");
        tab.button("Save policy").click();
        assertThat(tab.row("limits")).containsText("max-length: 1");
        client.send("payments", "a", "b");
        assertThat(client.drain("payments")).containsExactly("b");

        tab.button("Delete…").click();
        tab.button("Delete policy").click();
        assertThat(tab.content()).containsText("No policies");
    }

    @Test
    void aUserIsGivenAVirtualHostAndKeepsTheirPasswordThroughAnEdit() {
        tab.open("/vhosts");
        tab.button("New virtual host").click();
        tab.field("Name").fill("eu");
        tab.button("Create virtual host").click();
        assertThat(tab.rows()).hasCount(2);

        tab.link("Users").click();
        tab.button("New user").click();
        tab.field("Name").fill("guest");
        tab.field("Password").fill("secret");
        tab.button("Create user").click();
        assertThat(tab.alert()).hasText("A user named guest exists already.");
        tab.field("Name").fill("billing");
        tab.button("Create user").click();
        assertThat(tab.heading()).hasText("billing");

        tab.button("Edit").click();
        tab.field("management").check();
        tab.button("Save user").click();
        tab.button("Grant access").click();
        tab.field("Virtual host").selectOption("eu");
        tab.field("Configure").fill("");
        tab.button("Save permissions").click();
        assertThat(tab.rows().locator("td")).containsText(new String[] {"eu", "Nothing", ".*", ".*"});
        assertThat(broker.api()
                        .as("billing", "secret")
                        .get("/api/vhosts")
                        .json()
                        .findValuesAsText("name"))
                .containsExactly("eu");

        tab.button("Delete…").click();
        tab.button("Delete user").click();
        assertThat(tab.rows().locator(".name")).hasText(new String[] {"guest"});

        tab.link("Virtual hosts").click();
        tab.button(tab.row("eu"), "Delete…").click();
        tab.field("Type its name to confirm").fill("/");
        tab.button("Delete virtual host").click();
        assertThat(tab.alert()).hasText("That is not its name.");
        tab.field("Type its name to confirm").fill("eu");
        tab.button("Delete virtual host").click();
        assertThat(tab.rows().locator(".name")).hasText(new String[] {"/"});
    }
}
