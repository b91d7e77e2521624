package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.Message;
import dev.waypost.spring.TestApplications.Part;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.net.CookieManager;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** The page, the actuator and tracing, over HTTP in an application with Spring Security. */
class WebTest {
    private static final String PAGE = "/admin/bus";
    private static final String MARKUP = "<i x='{}'>ü";
    private static final InMemorySpanExporter SPANS = InMemorySpanExporter.create();
    private static final Set<String> MENDED = ConcurrentHashMap.newKeySet();
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
    private static ConfigurableApplicationContext context;
    private static Bus bus;
    private static String origin;

    static class Shop {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers(PAGE)
                            .hasRole("ADMIN")
                            .anyRequest()
                            .permitAll())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }

        @Bean
        SpanProcessor spans() {
            return SimpleSpanProcessor.create(SPANS);
        }

        @Bean
        RouterFunction<ServerResponse> checkout(Bus bus) {
            return RouterFunctions.route()
                    .GET("/checkout", request -> ServerResponse.ok().body(bus.publish("orders", "checked out")))
                    .build();
        }

        @Subscribe(topic = "orders", group = "billing")
        void bill() {}

        @Subscribe(topic = "refunds.*", group = "bank", attempts = "1")
        void refund(Delivery<String> delivery) {
            if (!MENDED.contains(delivery.id())) {
                throw new IllegalStateException("Refused " + delivery.payload());
            }
        }
    }

    @BeforeAll
    static void start() {
        context = TestApplications.with(Part.DATABASE, Part.WEB)
                .sources(Shop.class)
                .properties(
                        "waypost.bus.page.enabled=true",
                        "waypost.bus.database.history-payloads=true",
                        "waypost.bus.page.path=" + PAGE,
                        "server.servlet.context-path=/shop")
                .properties("spring.security.user.password=secret", "spring.security.user.roles=ADMIN")
                .properties(
                        "management.endpoints.web.exposure.include=health,metrics",
                        "management.endpoint.health.show-details=always")
                .properties("management.tracing.sampling.probability=1")
                .run();
        bus = context.getBean(Bus.class);
        origin = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @Test
    void thePageIsBehindTheApplicationsSecurity() throws Exception {
        var anonymous =
                HttpRequest.newBuilder(URI.create(origin + "/shop" + PAGE)).build();

        assertThat(HttpClient.newHttpClient()
                        .send(anonymous, HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(401);
        assertThat(get(PAGE).body()).contains("Shop.bill", "billing", "Consuming");
        assertThat(get(PAGE + "?list=brokers").body())
                .contains("<th scope='row'>default", "<td><b class='good'>Connected");
    }

    @Test
    void listsWaitingSentAndHandledMessagesWithTheirPayloads() {
        bus.publish("unheard", "nobody listens");
        bus.publish("orders", "one teapot");

        awaitListed("waiting", "nobody listens");
        awaitListed("sent", "one teapot");
        awaitListed("handled", "one teapot");
    }

    @Test
    void usersTextStaysText() throws Exception {
        bus.publish(Message.of("refunds." + MARKUP, MARKUP)
                .id("id" + MARKUP)
                .key(MARKUP)
                .header(MARKUP, MARKUP));

        awaitListed("failed", "Refused &lt;i x=&#39;{}&#39;&gt;ü");
        var page = get(PAGE + "?list=failed&retried=%3Ci%20x");
        assertThat(page.body()).doesNotContain("<i x");
        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'");
    }

    @Test
    void retryGivesAFailedMessageBackToItsGroup() throws Exception {
        String form = retryFormOfAFailedMessage("mended");

        var answer = post(form, "Origin", origin);

        assertThat(answer.statusCode()).isEqualTo(303);
        assertThat(get(PAGE + answer.headers().firstValue("Location").orElseThrow())
                        .body())
                .contains("Retried 1 message.");
        awaitListed("handled", "mended");
        assertThat(post(form, "Sec-Fetch-Site", "same-origin").headers().firstValue("Location"))
                .hasValue("?list=failed&retried=0");
    }

    @Test
    void aFailedMessageIsFoundAndDiscarded() throws Exception {
        String form = retryFormOfAFailedMessage("unwanted");
        retryFormOfAFailedMessage("bystander");
        assertThat(get(PAGE + "?list=failed&q=UNWANT").body())
                .contains("Refused unwanted")
                .doesNotContain("bystander");

        var answer = post(form + "&discard=", "Origin", origin);

        assertThat(answer.headers().firstValue("Location")).hasValue("?list=failed&discarded=1");
        assertThat(get(PAGE + "?list=failed&q=unwanted").body()).contains("Nothing matches");
    }

    @Test
    void aPausedSubscriptionIsShownAndLeavesTheApplicationUp() throws Exception {
        String token = retryFormOfAFailedMessage("token").replaceAll("&ref=.*", "");

        post(token + "&pause=Shop.bill", "Origin", origin);
        String page = get(PAGE).body();
        String health = get("/actuator/health/waypost").body();
        post(token + "&resume=Shop.bill", "Origin", origin);

        assertThat(page).contains("Paused", "Resume");
        assertThat(health).contains("\"status\":\"UP\"", "Shop.bill is paused");
        assertThat(get(PAGE).body()).doesNotContain("Paused");
        assertThat(post(token + "&pause=nobody", "Origin", origin).statusCode()).isEqualTo(404);
    }

    @Test
    void aRetryFromAnotherSiteIsRefusedEvenWithTheToken() throws Exception {
        String form = retryFormOfAFailedMessage("forged");

        assertThat(post(form, "Sec-Fetch-Site", "cross-site").statusCode()).isEqualTo(403);
        assertThat(post(form, "Sec-Fetch-Site", "same-site").statusCode()).isEqualTo(403);
        assertThat(post(form, "Origin", origin + "1").statusCode()).isEqualTo(403);
        assertThat(post(form, "Origin", "null").statusCode()).isEqualTo(403);
        assertThat(get(PAGE + "?" + form).statusCode()).isEqualTo(200);
        assertThat(bus.monitor().failed(100)).extracting("id").contains("forged");
    }

    @Test
    void aWrongRequestIsToldWhy() throws Exception {
        assertThat(get(PAGE + "?list=other").statusCode()).isEqualTo(404);
        assertThat(post(retryFormOfAFailedMessage("unnamed").replace("ref=", "other="), "Origin", origin)
                        .body())
                .contains("A retry or a discard names 1 to 500 messages");
    }

    @Test
    void oneTraceLeadsFromTheRequestToTheHandler() throws Exception {
        String trace = "0af7651916cd43dd8448eb211c80319c";

        send(request("/checkout").header("traceparent", "00-" + trace + "-b7ad6b7169203331-01"));

        soon().untilAsserted(() -> assertThat(SPANS.getFinishedSpanItems())
                .filteredOn(span -> span.getTraceId().equals(trace))
                .extracting(SpanData::getName)
                .contains("create orders", "send orders", "process orders"));
    }

    @Test
    void theActuatorHasHealthAndMeters() throws Exception {
        bus.publish("orders", "counted");

        assertThat(get("/actuator/health/waypost").body()).contains("\"status\":\"UP\"", "\"waiting\":");
        assertThat(get("/actuator/metrics/waypost.bus.connected").body()).contains("\"value\":1.0");
        soon().untilAsserted(() ->
                assertThat(get("/actuator/metrics/waypost.bus.handle").body()).contains("billing"));
    }

    /** With the token that the page's own form holds. The handler would succeed from now on. */
    private static String retryFormOfAFailedMessage(String id) throws Exception {
        bus.publish(Message.of("refunds.eu", id).id(id));
        awaitListed("failed", id);
        MENDED.add(id);
        var token = Pattern.compile("name='_csrf' value='([^']+)'")
                .matcher(get(PAGE + "?list=failed").body());
        assertThat(token.find()).isTrue();
        var entry = bus.monitor().failed(100).stream()
                .filter(it -> it.id().equals(id))
                .findAny()
                .orElseThrow();
        return "_csrf=" + URLEncoder.encode(token.group(1), UTF_8) + "&ref=" + entry.ref();
    }

    private static void awaitListed(String list, String text) {
        soon().untilAsserted(
                        () -> assertThat(get(PAGE + "?list=" + list).body()).contains(text));
    }

    private static HttpResponse<String> get(String path) throws Exception {
        return send(request(path));
    }

    private static HttpResponse<String> post(String form, String header, String value) throws Exception {
        return send(request(PAGE + "?list=failed")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .header(header, value)
                .POST(HttpRequest.BodyPublishers.ofString(form)));
    }

    private static HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(origin + "/shop" + path))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString("user:secret".getBytes(UTF_8)));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
        return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
