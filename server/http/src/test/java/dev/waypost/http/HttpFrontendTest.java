package dev.waypost.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HttpFrontendTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void everyKindOfReplyHasTheSecurityHeaders() {
        for (String path : List.of(
                "/",
                "/console/lit/lit-html.js",
                "/api/overview",
                "/api/definitions",
                "/nothing",
                "/api/queues?page=0")) {
            TestApiClient.Response response = broker.api().get(path);
            assertThat(response.header("Content-Security-Policy"))
                    .as(path)
                    .contains("default-src 'self'", "frame-ancestors 'none'")
                    .doesNotContain("unsafe");
            assertThat(response.header("X-Content-Type-Options")).isEqualTo("nosniff");
            assertThat(response.header("Cache-Control")).isEqualTo("no-store");
        }
    }

    @Test
    void onlyTheConsolesOwnFilesAreServed() {
        TestApiClient nobody = broker.anonymous();

        assertThat(nobody.get("/console/lit/directives/repeat.js").ok().header("Content-Type"))
                .startsWith("text/javascript");
        for (String name : List.of(
                "ConsoleFiles.class",
                "lit/package.json",
                "lit/../3.3.1/lit-html.js",
                "lit%2F..%2F3.3.1%2Flit-html.js",
                "lit",
                "",
                "/META-INF/resources/webjars/lit-html/3.3.1/lit-html.js")) {
            assertThat(nobody.get("/console/" + name).status()).as(name).isEqualTo(404);
        }
    }

    @Test
    void theReferenceHasEachRoutesParametersAndBody() {
        JsonNode paths = broker.anonymous().get("/api/openapi.json").json().get("paths");

        JsonNode queues = paths.get("/api/queues/{vhost}").get("get");
        assertThat(queues.get("parameters").findValuesAsText("name")).startsWith("vhost", "page", "page_size");
        assertThat(queues.at("/parameters/2/schema"))
                .hasToString("{\"type\":\"integer\",\"minimum\":1,\"maximum\":500,\"default\":100}");
        assertThat(paths.get("/api/permissions/{vhost}/{user}")
                        .at("/put/requestBody/content/application~1json/schema/required"))
                .map(JsonNode::asText)
                .containsExactly("configure", "write", "read");
        assertThat(paths.get("/health/live").at("/get/security")).hasToString("[]");
    }

    @Test
    void lowDiskIsAnAlarmButTheBrokerStaysReady() {
        broker.settings().minFreeDisk(Long.MAX_VALUE / 2);
        TestApiClient api = broker.api();

        assertThat(api.get("/api/health/checks/alarms").reason(503)).contains("min-free-disk");
        assertThat(api.post("/api/exchanges/%2F/amq.topic/publish", Map.of("routing_key", "", "payload", ""))
                        .reason(503))
                .contains("low on disk");
        assertThat(broker.anonymous().get("/health/ready").json()).hasToString("{\"status\":\"ok\"}");
        assertThat(broker.anonymous().send("HEAD", "/health/live", "").ok().bytes())
                .isEmpty();
    }

    @Test
    void aRequestIsBoundedByItsSetting() {
        broker.settings().maxRequestSize(100_000);

        assertThat(broker.api().post("/api/definitions", new byte[100_001]).reason(413))
                .contains("100000 bytes");
        assertThat(broker.anonymous()
                        .post("/api/definitions", new byte[100_001])
                        .status())
                .isEqualTo(401);
    }

    @Test
    void aPortInUseIsOneLineAndLeavesNoThread() throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            broker.settings().httpPort(taken.getLocalPort());
            assertThatThrownBy(broker::running)
                    .hasMessageStartingWith(
                            "cannot listen on 127.0.0.1:" + taken.getLocalPort() + ": Address already in use");
        }
        broker.api().get("/api/definitions").ok();
        broker.restart();

        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .map(Thread::getName)
                .noneMatch(name -> name.matches("(waypost|vert).*")));
    }
}
