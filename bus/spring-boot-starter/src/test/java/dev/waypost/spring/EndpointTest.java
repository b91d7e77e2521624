package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.Message;
import dev.waypost.bus.Monitor;
import dev.waypost.spring.TestApplications.Part;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

class EndpointTest {
    private static final HttpClient CLIENT = HttpClient.newHttpClient();
    private static final Set<String> MENDED = ConcurrentHashMap.newKeySet();
    private static final Set<String> HANDLED = ConcurrentHashMap.newKeySet();
    private static ConfigurableApplicationContext open;
    private static Bus bus;

    static class Shop {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.csrf(csrf -> csrf.disable()).build();
        }

        @Subscribe(topic = "refunds", group = "bank", attempts = "1")
        void refund(Delivery<String> delivery) {
            if (!MENDED.contains(delivery.id())) {
                throw new IllegalStateException("The bank is closed");
            }
            HANDLED.add(delivery.id());
        }
    }

    private static ConfigurableApplicationContext start(String... properties) {
        return TestApplications.with(Part.DATABASE, Part.WEB)
                .sources(Shop.class)
                .properties("management.endpoints.web.exposure.include=*")
                .properties(properties)
                .run();
    }

    @BeforeAll
    static void startWithAllAccess() {
        open = start("management.endpoint.waypost.access=unrestricted");
        bus = open.getBean(Bus.class);
    }

    @AfterAll
    static void stop() {
        open.close();
    }

    @Test
    void exposingEveryEndpointGivesNoActionAndNoPayload() throws Exception {
        try (var context = start()) {
            var exposed = context.getBean(Bus.class);
            exposed.publish(Message.of("nowhere", "card 4111").id("lost").header("token", "secret"));

            soon().untilAsserted(() -> assertThat(call(context, "/stuck", null))
                    .contains("lost", "No subscriber")
                    .doesNotContain("card 4111", "secret"));
            assertThat(call(context, "/pause", "{'subscription':'bank'}")).startsWith("405");
            assertThat(exposed.monitor().subscriptions()).noneMatch(Monitor.SubscriptionState::paused);
        }
    }

    @Test
    void failedAndStuckMessagesAreFoundRetriedAndDiscarded() throws Exception {
        bus.publish(Message.of("refunds", "m").id("first"));
        bus.publish(Message.of("refunds", "m").id("second"));
        bus.publish(Message.of("nowhere", "m").id("third"));
        soon().untilAsserted(() -> assertThat(call(open, "", null)).contains("\"failed\":2", "\"stuck\":1"));
        assertThat(call(open, "/failed?group=bank&text=CLOSED&from=2020-01-01T00:00:00Z", null))
                .contains("first", "second");
        assertThat(call(open, "/failed?topic=orders", null)).isEqualTo("200 {\"messages\":[]}");

        MENDED.add("first");
        assertThat(call(open, "/retry", "{'refs':'" + ref("/failed?id=first") + "'}"))
                .isEqualTo("200 {\"retried\":1}");
        assertThat(call(open, "/discard", "{'refs':'" + ref("/failed?id=second") + ", " + ref("/stuck") + "'}"))
                .isEqualTo("200 {\"discarded\":2}");

        soon().until(() -> HANDLED.contains("first"));
        soon().untilAsserted(() -> assertThat(call(open, "", null)).contains("\"failed\":0", "\"stuck\":0"));
        assertThat(HANDLED).doesNotContain("second");
    }

    @Test
    void aSubscriptionIsPausedAndResumed() throws Exception {
        assertThat(call(open, "/pause", "{'subscription':'bank'}")).startsWith("200");
        assertThat(call(open, "", null)).contains("\"paused\":true");
        assertThat(call(open, "/resume", "{'subscription':'bank'}")).startsWith("200");
        assertThat(call(open, "", null)).contains("\"paused\":false");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /dead              |                      | no list 'dead'
            /failed?limit=1001 |                      | limit
            /failed?from=today |                      | 'from' is a time
            /failed?bus=audit  |                      | no bus 'audit'
            /discard           | {}                   | needs 'refs'
            /purge             | {}                   | no action 'purge'
            /pause             | {'subscription':'x'} | no subscription or group 'x'
            """)
    void aMistakeIsNamed(String path, String body, String reason) throws Exception {
        assertThat(call(open, path, body)).startsWith("400").contains(reason);
    }

    private static String ref(String path) throws Exception {
        return call(open, path, null).replaceFirst(".*\"ref\":\"([^\"]+).*", "$1");
    }

    /** Returns the status and the body. With a body, whose quotes are written as apostrophes, it is a POST. */
    private static String call(ConfigurableApplicationContext context, String path, String body) throws Exception {
        String port = context.getEnvironment().getProperty("local.server.port");
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/waypost" + path));
        if (body != null) {
            request.header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
        }
        var response = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body();
    }
}
