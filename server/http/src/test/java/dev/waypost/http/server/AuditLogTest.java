package dev.waypost.http.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AuditLogTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void eachChangeIsLoggedWithItsUserAndNothingElseIs() {
        TestApiClient api = broker.api();
        api.put("/api/queues/%2F/orders", "").ok();
        api.post("/api/exchanges/%2F/amq.default/publish", Map.of("routing_key", "orders", "payload", "x"))
                .ok();
        api.get("/api/queues").ok();
        api.delete("/api/queues/%2F/orders?if-empty=true").reason(400);
        api.delete("/api/queues/%2F/orders/contents").ok();
        api.get("/api/definitions").ok();

        assertThat(audit())
                .containsExactly(
                        "User \"guest\" from 127.0.0.1: PUT \"/api/queues/%2F/orders\"",
                        "User \"guest\" from 127.0.0.1: DELETE \"/api/queues/%2F/orders/contents\" \"1 messages removed\"",
                        "User \"guest\" from 127.0.0.1: GET \"/api/definitions\"");
    }

    @Test
    void noSecretIsLogged() {
        TestApiClient api = broker.api();
        api.put("/api/users/ann", Map.of("password", "hunter2", "tags", "management"))
                .ok();
        api.put("/api/users/bob", "{\"password\": hunter2}").reason(400);
        broker.user("eve", "");
        api.as("guest", "hunter2").get("/api/whoami").reason(401);
        String cookie = api.post("/api/session", Map.of("username", "guest", "password", "guest"))
                .ok()
                .header("Set-Cookie");

        assertThat(String.join("\n", broker.log().lines()))
                .contains(
                        "\"/api/users/ann\" \"tags [management], password set\"",
                        "wrong password for user 'guest'",
                        "logged in")
                .doesNotContain("hunter2", HttpTestBroker.passwordHash(), cookie.split("[=;]", -1)[1]);
    }

    @Test
    void aUsersTextCannotForgeALine() {
        String name = "x\"\r\n\u001b[2J\u2028FORGED";
        broker.user(name, "administrator")
                .post("/api/users/bulk-delete", Map.of("users", List.of(name)))
                .ok();
        broker.anonymous().as(name, "wrong").get("/api/whoami").reason(401);

        assertThat(broker.log().lines())
                .filteredOn(line -> line.contains("FORGED"))
                .hasSize(3)
                .allMatch(line -> line.contains("dev.waypost") && line.chars().allMatch(c -> c >= ' ' && c < 127));
        assertThat(audit().get(1)).startsWith("User \"x\\\"\\u000d\\u000a\\u001b[2J\\u2028FORGED\" from");
    }

    private List<String> audit() {
        return broker.log().lines().stream()
                .filter(line -> line.contains("dev.waypost.audit - "))
                .map(line -> line.split(" - ", 2)[1])
                .toList();
    }
}
