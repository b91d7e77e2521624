package dev.waypost.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TimelineTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create(builder -> builder.httpPort(0));

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private final HttpClient http = HttpClient.newHttpClient();

    private JsonNode get(String path) throws Exception {
        var request = HttpRequest.newBuilder(WAYPOST.broker().httpUri().resolve("/api/messages/%2F" + path))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)))
                .build();
        return new ObjectMapper()
                .readTree(
                        http.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }

    @Test
    void eachAttemptsErrorIsInTheMessagesTimeline() {
        var bus = fixture.bus();
        bus.subscribe(Subscription.to("orders", String.class)
                .group("billing")
                .retry(Retry.fixed(2, Duration.ZERO))
                .handle(it -> {
                    throw new IOException("no stock in attempt " + it.attempt());
                }));

        String id = bus.publish("orders", "m");

        BusFixture.await().untilAsserted(() -> {
            var errors = new ArrayList<String>();
            for (String ref : get("?id=" + id).findValuesAsText("ref")) {
                errors.addAll(get("/" + ref).findValuesAsText("error"));
            }
            assertThat(errors)
                    .contains(
                            "java.io.IOException: no stock in attempt 1", "java.io.IOException: no stock in attempt 2");
        });
    }
}
