package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.standardwebhooks.Webhook;
import dev.waypost.http.tls.TestCertificate;
import dev.waypost.http.webhook.WebhookReceiver;
import dev.waypost.http.webhook.WebhookReceiver.Received;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The receiver speaks HTTPS, with a certificate of an authority that the broker's JVM is told to trust. */
class WebhookPageTest extends BrowserTest {
    private static final String TRUST_STORE = "javax.net.ssl.trustStore";
    private final String formerTrustStore = System.getProperty(TRUST_STORE, "");

    @AutoClose
    private final WebhookReceiver receiver;

    WebhookPageTest(@TempDir Path folder) throws Exception {
        TestCertificate authority = TestCertificate.authority("CN=Shop");
        receiver = WebhookReceiver.overTls(authority.context(authority.issue("CN=receiver")));
        broker.settings().webhookDestination(receiver.url("/hooks"));
        KeyStore trusted = KeyStore.getInstance("JKS");
        trusted.load(null, null);
        trusted.setCertificateEntry("shop", authority.certificate());
        Path file = folder.resolve("trusted.jks");
        try (OutputStream out = Files.newOutputStream(file)) {
            trusted.store(out, new char[0]);
        }
        System.setProperty(TRUST_STORE, file.toString());
    }

    @AfterEach
    void restoreTheTrustStore() {
        if (formerTrustStore.isEmpty()) {
            System.clearProperty(TRUST_STORE);
        } else {
            System.setProperty(TRUST_STORE, formerTrustStore);
        }
    }

    @Test
    void aWebhookIsCorrectedWithoutItsSecretAndEnabledAndRotated() throws Exception {
        client.declare("orders", Map.of("x-delayed-retry-min", 3_600_000));
        client.send("orders", "order-1");
        tab.open("/webhooks");
        tab.button("New webhook").click();
        tab.field("Name").fill("warehouse");
        tab.field("Queue").fill("orders");
        tab.field("URL").fill(receiver.url("/hooks/typo"));
        String secret = tab.field("Secret").inputValue();
        tab.button("Save webhook").click();
        receiver.next().answer(404, "no such page ".repeat(40));

        awaitState("failing");
        assertThat(tab.row("warehouse").locator(".error")).containsText("HTTP 404");
        assertThat(tab.row("warehouse").locator("code").boundingBox().height)
                .as("the URL's height")
                .isLessThan(25);

        tab.button("Edit").click();
        tab.field("URL").fill(receiver.url("/hooks/orders"));
        tab.button("Save webhook").click();
        assertThat(tab.row("warehouse").locator(".badge")).hasText("running");
        assertThat(tab.row("warehouse").locator(".error")).hasCount(0);

        client.send("orders", "order-2");
        receiver.next().answer(410);
        awaitState("disabled");
        tab.button("Enable…").click();
        tab.button("Enable").click();
        receiver.next().answer(200);

        tab.button("Edit").click();
        tab.button("Generate").click();
        String newSecret = tab.field("New secret").inputValue();
        tab.field("The former secret signs for").fill("a while");
        tab.button("Save webhook").click();
        assertThat(tab.alert()).containsText("“The former secret signs for” must be a time such as");
        tab.field("The former secret signs for").fill("2 hours");
        tab.button("Save webhook").click();
        assertThat(tab.row("warehouse")).containsText("The former secret signs too until");
        client.send("orders", "order-3");
        Received post = receiver.next();
        new Webhook(secret).verify(post.body(), post.headers().map());
        new Webhook(newSecret).verify(post.body(), post.headers().map());

        tab.button("Delete…").click();
        tab.button("Delete webhook").click();
        assertThat(tab.content()).containsText("No webhooks");
    }

    private void awaitState(String state) {
        assertThat(tab.row("warehouse")).isVisible();
        await().until(() -> broker.api().get("/api/webhooks").text().contains(state));
        tab.passRefreshInterval();
        assertThat(tab.row("warehouse").locator(".badge")).hasText(state);
    }
}
