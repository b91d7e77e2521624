package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.ColorScheme;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KeyboardTest extends BrowserTest {
    @Test
    void aMessageIsFoundAndResentWithoutAMouse() throws Exception {
        client.declare("payments", Map.of());
        client.send("payments", "payment-1");
        client.drain("payments");
        tab.load("/");
        assertThat(tab.field("User name")).isFocused();
        type("guest", "Tab");
        type("guest", "Enter");
        tab.awaitLoaded();

        tab.press("/");
        type("payment-1", "Enter");
        tab.awaitLoaded();
        tabTo(tab.button("Resend…"));
        tab.press("Enter");
        assertThat(tab.field("To queue")).isFocused();
        tab.press("Escape");
        assertThat(tab.button("Resend…")).isFocused();

        tab.press("Enter");
        tab.press("Enter");
        assertThat(tab.button("Resend 1")).isVisible();
        assertThat(tab.button("Not now")).isFocused();
        tabTo(tab.button("Resend 1"));
        tab.press("Enter");

        assertThat(tab.toast()).hasText("Resent 1 message.");
        assertThat(client.drain("payments")).containsExactly("payment-1");
    }

    @Test
    void theThemeFollowsTheSystemUntilTheUserChooses() {
        Locator body = tab.page().locator("body");
        tab.page().emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
        tab.open("/");
        assertThat(body).hasCSS("background-color", "rgb(15, 19, 23)");

        tab.button("Switch to the light theme").press("Enter");
        tab.page().reload();

        assertThat(body).hasCSS("background-color", "rgb(246, 247, 248)");
    }

    private void type(String text, String thenKey) {
        tab.page().keyboard().type(text);
        tab.press(thenKey);
    }

    /** Every stop on the way must show that it has the focus. */
    private void tabTo(Locator target) {
        Locator focused = tab.page().locator(":focus");
        for (int stop = 0; stop < 20 && target.and(focused).count() == 0; stop++) {
            tab.press("Tab");
            assertThat(focused).hasCSS("outline-style", "solid");
        }
        assertThat(target).isFocused();
    }
}
