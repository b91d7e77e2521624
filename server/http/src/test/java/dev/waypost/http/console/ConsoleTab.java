package dev.waypost.http.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A browser tab on the console, in which things are found as a user finds them: by role and by name. The test fails if
 * a script throws, the content security policy is violated, a word like "undefined" slips into a page, or anything is
 * asked of another origin.
 */
public final class ConsoleTab implements BeforeEachCallback, AfterEachCallback {
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final int REFRESH_MILLIS = 3_000;
    private static final String WATCH = """
            addEventListener("securitypolicyviolation", (event) => console.error(event.violatedDirective));
            new MutationObserver(() => {
              const slip = document.body?.textContent.match(/(\\[object |undefined|NaN|\\bnull\\b)/);
              if (slip) console.error("The page says: " + slip[0]);
            }).observe(document, { subtree: true, childList: true, characterData: true });
            """;

    private final Supplier<URI> address;
    private final List<String> faults = new ArrayList<>();
    private final List<String> requests = new ArrayList<>();
    private String origin;
    private Page page;

    /** The address is asked for at each load. */
    public ConsoleTab(Supplier<URI> address) {
        this.address = address;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        faults.clear();
        requests.clear();
        BrowserContext profile = Chromium.browser(context).newContext();
        profile.setDefaultTimeout(TIMEOUT_MILLIS);
        PlaywrightAssertions.setDefaultAssertionTimeout(TIMEOUT_MILLIS);
        profile.clock().install();
        profile.addInitScript(WATCH);
        page = profile.newPage();
        page.onPageError(faults::add);
        page.onRequest(request -> requests.add(request.url()));
        page.onConsoleMessage(message -> {
            // The browser also logs each refusal by the API, which some tests ask for.
            if (message.type().equals("error") && !message.location().matches(".*/(api|health)/.*")) {
                faults.add(message.text() + " at " + message.location());
            }
        });
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (page == null) {
            return;
        }
        page.context().close();
        assertThat(faults).as("errors in the browser").isEmpty();
        assertThat(requests).allSatisfy(url -> assertThat(url).startsWith(origin));
    }

    public Page page() {
        return page;
    }

    /** Loads the console at a place such as "/queues", without signing in. */
    void load(String place) {
        origin = address.get().resolve("/").toString();
        page.navigate(origin + "#" + place);
    }

    /** Loads it and signs in as the administrator. */
    public void open(String place) {
        openAs("guest", "guest", place);
    }

    void openAs(String user, String password, String place) {
        load(place);
        signIn(user, password);
        awaitLoaded();
    }

    void signIn(String user, String password) {
        field("User name").fill(user);
        field("Password").fill(password);
        field("Password").press("Enter");
    }

    /** Follows a link to a place, once signed in. */
    public void go(String place) {
        page.evaluate(
                "(place) => new Promise((arrived) => { addEventListener('hashchange', () => arrived()); location.hash = place; })",
                place);
        awaitLoaded();
    }

    void find(String text) {
        field("Find a message").fill(text);
        field("Find a message").press("Enter");
        awaitLoaded();
    }

    void awaitLoaded() {
        page.locator("main[aria-busy=false]").waitFor();
    }

    /** Moves the browser's clock to the next live refresh. */
    void passRefreshInterval() {
        page.clock().runFor(REFRESH_MILLIS);
    }

    void press(String key) {
        page.keyboard().press(key);
    }

    /** In the open dialog, if there is one. */
    public Locator button(String name) {
        return button(scope(), name);
    }

    Locator button(Locator within, String name) {
        return within.getByRole(
                AriaRole.BUTTON, new Locator.GetByRoleOptions().setName(name).setExact(true));
    }

    public Locator link(String name) {
        return page.getByRole(
                AriaRole.LINK, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    /** In the open dialog, if there is one. */
    public Locator field(String label) {
        var named = new Locator.GetByRoleOptions().setName(label).setExact(true);
        return scope().getByLabel(label, new Locator.GetByLabelOptions().setExact(true))
                .or(scope().getByRole(AriaRole.COMBOBOX, named))
                .and(page.locator("input, select, textarea"));
    }

    public Locator card(String title) {
        return page.getByRole(
                AriaRole.REGION, new Page.GetByRoleOptions().setName(title).setExact(true));
    }

    Locator rows() {
        return page.locator("tbody tr");
    }

    public Locator row(String text) {
        return rows().filter(new Locator.FilterOptions().setHasText(text));
    }

    /** The number on a tile such as "Ready". */
    Locator count(String label) {
        return page.locator(".tile:has(> span:text-is('" + label + "')) strong");
    }

    /** What each event of the timeline is called. */
    Locator events() {
        return page.locator(".timeline strong");
    }

    public Locator content() {
        return page.locator("main");
    }

    public Locator heading() {
        return page.locator("h1");
    }

    public Locator dialog() {
        return page.getByRole(AriaRole.DIALOG);
    }

    public Locator alert() {
        return page.getByRole(AriaRole.ALERT);
    }

    public Locator toast() {
        return page.locator(".toast").last();
    }

    private Locator scope() {
        return page.locator("dialog[open], body:not(:has(dialog[open]))");
    }
}
