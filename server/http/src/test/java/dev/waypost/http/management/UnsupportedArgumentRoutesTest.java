package dev.waypost.http.management;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Arguments that only other brokers support are refused by the resource's route, and skipped by an import. */
class UnsupportedArgumentRoutesTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void eachIsRefusedByNameOrLeftOutOfAnImportAndReported() {
        String table = """
                queues    | x-message-deduplication | "arguments":{"x-message-deduplication":true}
                queues    | x-max-age               | "arguments":{"x-max-age":"7D"}
                exchanges | x-message-deduplication | "type":"fanout","arguments":{"x-message-deduplication":true}
                policies  | x-message-deduplication | "pattern":"","definition":{"x-message-deduplication":true}
                policies  | delayed-message         | "pattern":"","definition":{"delayed-message":true}
                """;
        for (String row : table.lines().toList()) {
            String[] cells = row.split("\\s*\\|\\s*", -1);
            String file = "{\"%s\":[{\"vhost\":\"/\",\"name\":\"%s\",%s}]}"
                    .formatted(cells[0], "imported " + row.hashCode(), cells[2]);

            expectRefusal(broker.api().send("PUT", "/api/" + cells[0] + "/%2F/n", "{" + cells[2] + "}"), cells[1]);
            assertThat(broker.api().send("POST", "/api/definitions", file).text())
                    .contains(cells[1], "left out");
            assertThat(broker.api().get("/api/definitions").text()).doesNotContain('"' + cells[1] + '"');
        }
    }

    @Test
    void federationIsRefusedInAPolicyAndReportedInAnImport() {
        String policy = """
                {"vhost":"/","name":"n","pattern":"","definition":{"federation-upstream":"east"}}""";

        expectRefusal(broker.api().send("PUT", "/api/policies/%2F/n", policy), "federation-upstream");
        assertThat(broker.api()
                        .send("POST", "/api/definitions", "{\"policies\":[" + policy + "]}")
                        .text())
                .contains("The key 'federation-upstream' of policy 'n' in vhost '/' has no effect.");
    }

    private static void expectRefusal(TestApiClient.Response response, String name) {
        assertThat(response.status()).as(response.text()).isEqualTo(400);
        assertThat(response.text()).contains(name);
    }
}
