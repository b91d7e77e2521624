package dev.waypost.http.console;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The machine's own Chromium. One serves all tests, and closes after the last. */
final class Chromium implements AutoCloseable {
    private final Playwright playwright;
    private final Browser browser;

    private Chromium(Path program) {
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(program)
                        // A context's own setting for certificates has each request restarted, and at times too often.
                        .setArgs(List.of("--disable-gpu", "--ignore-certificate-errors")));
    }

    static Browser browser(ExtensionContext context) {
        return context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(
                        Chromium.class, unused -> new Chromium(RequiredPrograms.require("chromium")), Chromium.class)
                .browser;
    }

    @Override
    public void close() {
        playwright.close();
    }
}
