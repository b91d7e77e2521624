package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Download;
import dev.waypost.http.fixture.HttpTestBroker;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class DefinitionsPageTest extends BrowserTest {
    @RegisterExtension
    final HttpTestBroker other = new HttpTestBroker();

    @TempDir
    Path folder;

    @Test
    void afterAnImportAClientDeclaresAndRoutesAsBeforeAndTheOperatorSeesTheReport() throws Exception {
        Map<String, Object> retry = Map.of("x-delayed-retry-min", 1000, "x-delayed-retry-multiplier", 2.0);
        Map<String, Object> wanted = Map.of("size", 2.0, "price", new BigDecimal("1.5"));
        other.settings().webhookDestination("http://127.0.0.1:1/");
        other.channel().queueDeclare("orders", true, false, false, retry);
        other.channel().queueBind("orders", "amq.headers", "", wanted);
        other.api()
                .put(
                        "/api/webhooks/%2F/shop",
                        Map.of("queue", "orders", "url", "http://127.0.0.1:1/", "secret", "whsec_" + "A".repeat(32)))
                .ok();
        tab.open("/definitions");

        importText(other.api().get("/api/definitions").text());

        assertThat(tab.card("Import")).containsText("queues: 1");
        assertThat(tab.card("Import")).containsText("The file has your own user");
        assertThat(tab.alert()).containsText("The webhook 'shop' in vhost '/' is left out");
        client.declare("orders", retry);
        client.publish("amq.headers", "", TrafficClient.message("1").headers(wanted), new byte[0]);
        assertThat(client.ready("orders")).isOne();
        tab.go("/queues");
        assertThat(tab.row("orders")).isVisible();
    }

    @Test
    void oneVirtualHostIsExportedAndImportedIntoAnother() throws Exception {
        client.declare("payments", Map.of());
        broker.api().put("/api/vhosts/copy", "").ok();
        tab.open("/definitions");
        tab.field("Of").selectOption("/");
        Download export = tab.page()
                .waitForDownload(() -> tab.button("Download definitions").click());

        tab.field("Into").selectOption("copy");
        importText(Files.readString(export.path()));

        assertThat(tab.card("Import")).containsText("users: 0, vhosts: 1");
        broker.api().get("/api/queues/copy/payments").ok();
    }

    @Test
    void anOperatorWhomTheFileDemotesStillSeesTheReport() throws Exception {
        tab.open("/definitions");

        importText("""
                {"users": [{"name": "root", "tags": "administrator"}, {"name": "guest", "tags": ""}]}""");

        assertThat(tab.alert()).containsText("without the tag administrator");
        assertThat(tab.card("Import")).containsText("users: 2");
    }

    private void importText(String definitions) throws IOException {
        tab.field("File").setInputFiles(Files.writeString(folder.resolve("definitions.json"), definitions));
        tab.button("Import").click();
    }
}
