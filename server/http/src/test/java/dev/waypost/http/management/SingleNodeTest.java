package dev.waypost.http.management;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The cluster routes on a single broker. The CLI's tests have a real cluster. */
class SingleNodeTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void aSingleNodeIsItsOwnLeader() {
        assertThat(broker.api().get("/api/cluster").json().toString()).startsWith("""
                        {"leader":"waypost","feature_level":2,"nodes":[\
                        {"name":"waypost","address":null,"role":"leader","lag":0,"max_feature_level":2,"disk_free":""");
        assertThat(broker.api().get("/metrics").text())
                .contains("waypost_cluster_member_role{member=\"waypost\",role=\"leader\"} 1")
                .contains("waypost_cluster_member_role{member=\"waypost\",role=\"unreachable\"} 0");
        assertThat(broker.api().get("/api/nodes/other").reason(404)).isEqualTo("no node 'other'");
    }

    @Test
    void aChangeIsRefusedWithTheReason() {
        TestApiClient api = broker.api();

        assertThat(api.put("/api/cluster/nodes/b", Map.of()).reason(400)).contains("'address'");
        assertThat(api.post("/api/cluster/transfer", Map.of("node", "b")).reason(400))
                .contains("'node'");
        assertThat(api.put("/api/cluster/nodes/b", Map.of("address", "b.invalid:1"))
                        .reason(400))
                .contains("in no cluster");
        assertThat(api.delete("/api/cluster/nodes/b").reason(400)).contains("in no cluster");
        assertThat(api.post("/api/cluster/transfer", "").reason(400)).contains("in no cluster");
    }
}
