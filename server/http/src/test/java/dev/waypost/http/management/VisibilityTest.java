package dev.waypost.http.management;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each tag sees in the lists that it may ask for. */
class VisibilityTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @ParameterizedTest
    @CsvSource({"management,1,1,1,1", "policymaker,1,1,1,1", "monitoring,2,1,3,2", "administrator,2,2,3,2"})
    void listsHoldWhatTheTagMaySee(
            String tag, int hosts, int hostsWithContent, int connections, int connectionsInOwnHost) throws Exception {
        TestApiClient user = broker.user("ann", tag);
        broker.api().put("/api/vhosts/own", "").ok();
        broker.permit("ann", "own", "", "", ".*");
        for (String host : List.of("%2F", "own")) {
            broker.api().put("/api/queues/" + host + "/q", "").ok();
            broker.api()
                    .put("/api/policies/" + host + "/p", "{\"pattern\":\"\",\"definition\":{\"max-length\":1}}")
                    .ok();
        }
        consume("guest", "guest", "/");
        consume("guest", "guest", "own");
        consume("ann", HttpTestBroker.PASSWORD, "own");

        assertThat(user.get("/api/vhosts").json()).hasSize(hosts);
        for (String list : List.of("queues", "exchanges", "bindings", "policies")) {
            assertThat(new HashSet<>(user.get("/api/" + list).json().findValuesAsText("vhost")))
                    .as(list)
                    .hasSize(hostsWithContent)
                    .contains("own");
        }
        for (String list : List.of("connections", "channels", "consumers")) {
            assertThat(user.get("/api/" + list).json()).as(list).hasSize(connections);
        }
        for (String list : List.of("vhosts/own/connections", "vhosts/own/channels", "consumers/own")) {
            assertThat(user.get("/api/" + list).json()).as(list).hasSize(connectionsInOwnHost);
        }
        JsonNode overview = user.get("/api/overview").json();
        assertThat(overview.at("/object_totals/queues").asInt()).isEqualTo(hosts);
        assertThat(overview.at("/object_totals/connections").asInt()).isEqualTo(connections);
        assertThat(overview.has("listeners")).isEqualTo(hosts == 2);
        assertThat(user.delete("/api/connections/username/ann").status()).isEqualTo(204);
    }

    private void consume(String user, String password, String host) throws Exception {
        Channel channel = broker.connect(factory -> {
                    factory.setUsername(user);
                    factory.setPassword(password);
                    factory.setVirtualHost(host);
                })
                .createChannel();
        channel.basicConsume("q", (tag, delivery) -> {}, tag -> {});
    }
}
