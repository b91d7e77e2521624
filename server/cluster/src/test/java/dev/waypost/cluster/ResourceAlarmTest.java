package dev.waypost.cluster;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waypost.cluster.fixture.NodeHttpClient;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ResourceAlarmTest extends SharedCluster {
    private static final long MORE_THAN_ANY_DISK = Long.MAX_VALUE / 2;

    private final List<String> notices = new CopyOnWriteArrayList<>();

    @Test
    void aFollowersLowDiskBlocksPublishersOnEveryNodeUntilThatNodeIsDown() throws Exception {
        TestNode leader = cluster.leader();
        TestNode low = cluster.followers().get(0);
        TestNode other = cluster.followers().get(1);
        List<Channel> publishers = List.of(leader.channel(), other.channel());
        publishers.get(0).queueDeclare("orders", true, false, false, Map.of());
        low.stop();

        low.start(settings -> settings.minFreeDisk(MORE_THAN_ANY_DISK));

        expectAlarmOnEveryNode("low_disk", low);
        for (Channel publisher : publishers) {
            publisher.getConnection().addBlockedListener(notices::add, () -> notices.add("lifted"));
            publisher.basicPublish("", "orders", null, new byte[1]);
        }
        eventually().until(notices::size, count -> count == 2);
        assertThat(notices).containsOnly("low on disk on node " + low);
        assertThat(low.channel().messageCount("orders")).isZero();
        assertThat(other.api()
                        .get("/api/overview")
                        .ok()
                        .findValue("disk_free_alarm")
                        .asBoolean())
                .isTrue();
        assertThat(low.metrics()).contains("waypost_disk_alarm 1");
        assertThat(other.metrics()).contains("waypost_disk_alarm 0");
        assertThat(other.api()
                        .get("/api/nodes/" + low)
                        .ok()
                        .path("disk_free_alarm")
                        .asBoolean())
                .isTrue();

        low.stop();

        for (Channel publisher : publishers) {
            publisher.waitForConfirmsOrDie(TestCluster.TIMEOUT.toMillis());
        }
        assertThat(notices).endsWith("lifted", "lifted");
        assertThat(other.api().get("/api/alarms").ok()).isEmpty();
    }

    @Test
    void stateThatOutgrowsAFollowersMemoryStopsGrowingUntilItHasShrunk() throws Exception {
        TestNode low = cluster.follower();
        low.stop();
        low.start(settings -> settings.maxStateMemory(1 << 20));
        NodeHttpClient api = cluster.leader().api();
        api.put("/api/vhosts/large", Map.of()).ok();
        Map<String, Object> large = Map.of("type", "direct", "arguments", Map.of("note", "x".repeat(60_000)));
        AtomicInteger declared = new AtomicInteger();

        String refusal = eventually()
                .until(
                        () -> api.put("/api/exchanges/large/" + declared.incrementAndGet(), large),
                        answer -> answer.status() >= 400)
                .text();

        assertThat(refusal).contains("max-state-memory 1048576 is reached");
        expectAlarmOnEveryNode("low_memory", low);

        api.delete("/api/vhosts/large").ok();

        eventually().until(() -> api.get("/api/health/checks/local-alarms").status() == 200);
        low.stop();
    }

    private void expectAlarmOnEveryNode(String kind, TestNode low) throws IOException {
        log.awaitLine("alarm %s: Publishers are blocked: node %s".formatted(kind, low));
        cluster.leader();
        for (TestNode node : cluster.nodes()) {
            eventually()
                    .untilAsserted(() -> assertThat(node.metrics())
                            .contains("waypost_cluster_member_%s{member=\"%s\"} 1".formatted(kind, low)));
        }
        for (TestNode node : cluster.nodes()) {
            assertThat(node.api().get("/api/alarms").ok())
                    .anyMatch(alarm -> alarm.path("kind").asText().equals(kind)
                            && alarm.path("node").asText().equals(low.name));
            assertThat(node.api().get("/api/attention").ok().at("/items/0/name").asText())
                    .isEqualTo(low.name);
            NodeHttpClient.Answer check = node.api().get("/api/health/checks/alarms");
            assertThat(check.status()).isEqualTo(503);
            assertThat(check.text()).contains("node " + low);
            assertThat(node.readiness()).isEqualTo(200);
        }
    }
}
