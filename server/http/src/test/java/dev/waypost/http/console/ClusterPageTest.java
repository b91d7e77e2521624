package dev.waypost.http.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Route;
import com.rabbitmq.client.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The broker is real but alone, so the browser is handed a cluster's answer to that one call. */
class ClusterPageTest extends BrowserTest {
    @Test
    void itShowsRolesAndLagAndHowManyNodesMayFail() {
        tab.open("/cluster");
        assertThat(tab.row("waypost")).containsText("leader");
        assertThat(tab.content()).containsText("the only copy");

        showRoles("leader", "follower", "follower", "follower", "follower");
        assertThat(tab.content()).containsText("goes on if any 2 nodes fail");
        assertThat(tab.row("host-2").locator("td"))
                .hasText(new String[] {"<b>2", "follower", "host-2:25672", "2,000", "–", "–", "–"});

        showRoles("leader", "follower", "follower", "joining");
        assertThat(tab.content()).containsText("goes on if any one node fails");

        showRoles("leader", "follower", "unreachable", "joining");
        assertThat(tab.alert()).containsText("If one more node fails, the cluster stops");
    }

    @Test
    void itNamesANodeThatBlocksPublishers() {
        tab.open("/cluster");

        show(List.of("""
                {"name": "<b>0", "role": "leader", "lag": 0, "disk_free": 2048, "disk_free_alarm": true}"""));

        assertThat(tab.alert()).hasText("Publishers are blocked: <b>0 is low on disk.");
        assertThat(tab.row("leader")).containsText("KiB");
    }

    @Test
    void itListsTheShardsOnceThereAreSeveral() {
        tab.open("/cluster");
        assertThat(tab.content()).containsText("the only copy");
        assertThat(tab.content()).not().containsText("Shards");

        broker.api().put("/api/cluster/shards", Map.of("count", 2)).ok();
        broker.api().put("/api/queues/%2F/only", Map.of()).ok();
        tab.passRefreshInterval();

        assertThat(tab.row("0/s").locator("td:nth-child(3)")).hasText(new String[] {"1", "0"});
    }

    @Test
    void itShowsAMoveUntilTheFormerShardsDeliveryIsAcked() throws Exception {
        broker.api().put("/api/cluster/shards", Map.of("count", 2)).ok();
        Channel channel = broker.channel();
        channel.queueDeclare("<b>q", true, false, false, null);
        channel.basicPublish("", "<b>q", null, new byte[1]);
        long held = channel.basicGet("<b>q", false).getEnvelope().getDeliveryTag();
        broker.api().post("/api/queues/%2F/%3Cb%3Eq/move", Map.of("shard", 1)).ok();

        tab.open("/cluster");
        assertThat(tab.row("<b>q")).containsText("0 → 1");

        channel.basicAck(held, false);
        await().until(() -> broker.api().get("/api/cluster").json().get("moves").isEmpty());
        tab.passRefreshInterval();
        assertThat(tab.content()).not().containsText("Moves");
    }

    private void showRoles(String... roles) {
        List<String> nodes = new ArrayList<>();
        for (int i = 0; i < roles.length; i++) {
            nodes.add("""
                    {"name": "<b>%d", "address": "host-%d:25672", "role": "%s", "lag": %d}""".formatted(i, i, roles[i], 1000 * i));
        }
        show(nodes);
    }

    private void show(List<String> nodes) {
        String view =
                "{\"leader\": \"<b>0\", \"feature_level\": 2, \"shards\": [], \"moves\": [], \"nodes\": " + nodes + "}";
        tab.page().route("**/api/cluster", call -> call.fulfill(new Route.FulfillOptions().setBody(view)));
        tab.passRefreshInterval();
    }
}
