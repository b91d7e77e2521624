package dev.waypost.cluster;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.fixture.KeptConnection;
import dev.waypost.cluster.fixture.NodeHttpClient;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestNode;
import dev.waypost.http.webhook.WebhookReceiver;
import dev.waypost.http.webhook.WebhookReceiver.Received;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What users of the API, the gateway and webhooks see of a cluster. */
class ClusterHttpTest extends SharedCluster {
    private static final String GATEWAY = "/api/gateway/%2F/";
    private static final int JOB_SIZE = 4000;

    @AutoClose
    private WebhookReceiver receiver;

    enum Change {
        HAND_OVER,
        STOP
    }

    @Override
    protected void configure(Path folder) throws IOException {
        receiver = new WebhookReceiver();
        cluster.with(settings -> settings.webhookDestination(receiver.url("")));
    }

    @Test
    void eachNodeAnswersForItsOwnProcessAndOnlyTheLeaderForTheBroker() throws Exception {
        TestNode leader = cluster.leader();
        TestNode follower = cluster.follower();
        String portCheck = "/api/health/checks/port-listener/"
                + follower.running().amqpAddress().getPort();

        assertThat(follower.metrics())
                .contains("waypost_cluster_node_is_leader{node=\"" + follower + "\"} 0")
                .contains("waypost_cluster_node_has_leader{node=\"" + follower + "\"} 1")
                .contains("waypost_heap_used_bytes", "waypost_work_memory_used_bytes", "waypost_build_info")
                .doesNotContain("waypost_queues", "rabbitmq_");
        assertThat(List.of(leader.metrics(), follower.api().get("/metrics").text()))
                .allSatisfy(series -> assertThat(series)
                        .contains("waypost_cluster_node_is_leader{node=\"" + leader + "\"} 1", "waypost_queues")
                        .contains("waypost_cluster_member_role{member=\"" + follower + "\",role=\"follower\"} 1"));
        follower.api().get(portCheck).ok();
        assertThat(leader.api().get(portCheck).status()).isEqualTo(503);
    }

    @Test
    void connectionsChannelsAndConsumersShowTheirNode() throws Exception {
        TestNode follower = cluster.follower();
        NodeHttpClient api = cluster.leader().api();
        api.put("/api/vhosts/placed", Map.of()).ok();
        Channel channel = follower.channel(factory -> factory.setVirtualHost("placed"));
        channel.basicConsume(channel.queueDeclare().getQueue(), (tag, delivery) -> {}, tag -> {});

        for (String list : List.of("vhosts/placed/connections", "vhosts/placed/channels", "consumers/placed")) {
            assertThat(api.get("/api/" + list).ok().findValuesAsText("node")).containsExactly(follower.name);
        }
    }

    @Test
    void theGatewayOfAFollowerDoesAllThatASingleBrokersDoes() throws Exception {
        NodeHttpClient api = cluster.follower().api();
        api.put("/api/queues/%2F/web", Map.of("durable", true, "arguments", Map.of("x-dedup-window", 60_000)))
                .ok();
        String large = "x".repeat(300_000);
        String publish = GATEWAY + "publish?routing_key=web&message_id=";
        for (int i = 0; i < 3; i++) {
            api.post(publish + i, Map.of("text", large)).ok();
        }

        assertThat(api.post(publish + 0, Map.of()).ok().path("duplicate").asBoolean())
                .isTrue();
        assertThat(api.post(GATEWAY + "publish?routing_key=none", Map.of()).reason(404))
                .contains("to no queue");
        assertThat(api.post(GATEWAY + "queues/none/pull", Map.of()).reason(404)).contains("none");
        JsonNode pulled =
                api.post(GATEWAY + "queues/web/pull?wait=30000", Map.of()).ok();
        assertThat(pulled.at("/messages/0/body").asText()).isEqualTo("{\"text\":\"" + large + "\"}");

        String headers = "{\"x-receipt\":\"%s\"}"
                .formatted(pulled.at("/messages/0/receipt").asText());
        api.post(
                        GATEWAY + "publish?exchange=waypost.control&routing_key=dead&headers="
                                + URLEncoder.encode(headers, UTF_8),
                        Map.of())
                .ok();
        assertThat(messagesIn("web")).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void theGatewayGoesOnAndEachPublishIsTakenOnce(Change change) throws Exception {
        String queue = declare("gateway-" + change, Map.of());
        String awaited = declare("awaited-" + change, Map.of());
        String ack = GATEWAY + "queues/" + queue + "/ack";
        TestNode leader = cluster.leader();
        List<TestNode> survivors = cluster.followers();
        try (var publisher = new KeptConnection(survivors.get(0));
                var waiter = new KeptConnection(survivors.get(0))) {
            Callable<JsonNode> publish = () -> publisher
                    .call("POST", GATEWAY + "publish?routing_key=" + queue, "")
                    .ok();
            publish.call();
            Map<String, ?> receipts = receiptsOf(survivors.get(0), queue);
            waiter.send("POST", GATEWAY + "queues/" + awaited + "/pull?wait=60000", "");

            CompletableFuture<Void> changed = CompletableFuture.runAsync(() -> make(change, leader));
            int published = 0;
            for (; !changed.isDone(); published++) {
                publish.call();
            }
            changed.join();

            NodeHttpClient other = survivors.get(1).api();
            assertThat(other.post(ack, receipts).ok()).hasToString("{\"settled\":1,\"stale\":[]}");
            assertThat(other.post(ack, receipts).ok().path("stale")).hasSize(1);
            assertThat(messagesIn(queue)).isEqualTo(published);
            other.post(GATEWAY + "publish?routing_key=" + awaited, Map.of()).ok();
            assertThat(waiter.receive().ok().path("messages")).hasSize(1);
        }
    }

    @Test
    void theLeasesOfANodeThatStopsEndWithoutAFailure() throws Exception {
        String queue = declare("orphaned", Map.of("x-delivery-limit", 0));
        TestNode follower = cluster.follower();
        TestNode leader = cluster.leader();
        leader.api().post(GATEWAY + "publish?routing_key=" + queue, Map.of()).ok();
        Map<String, ?> receipts = receiptsOf(follower, queue);

        follower.stop();

        assertThat(leader.api()
                        .post(GATEWAY + "queues/orphaned/ack", receipts)
                        .ok()
                        .path("stale"))
                .hasSize(1);
        assertThat(receiptsOf(leader, queue)).isNotEqualTo(receipts);
    }

    @Test
    void aReceiptIsStaleIfItsNodeDoesNotExistButNotIfThatIsSilent() throws Exception {
        String ack = GATEWAY + "queues/" + declare("silent", Map.of()) + "/ack";
        TestNode follower = cluster.follower();
        NodeHttpClient api = cluster.leader().api();
        assertThat(api.post(ack, Map.of("receipts", List.of("1@nobody"))).ok().path("stale"))
                .hasSize(1);

        follower.stop();

        try (ServerSocket silent = new ServerSocket()) {
            silent.bind(NodeAddress.parse(follower.address()).resolve());
            assertThat(api.post(ack, Map.of("receipts", List.of("1@" + follower.name)))
                            .status())
                    .isEqualTo(502);
        }
    }

    @ParameterizedTest
    @EnumSource
    void jobsAndWebhooksGoOn(Change change) throws Exception {
        TestNode leader = cluster.leader();
        TestNode survivor = cluster.follower();
        Channel channel = survivor.channel();
        String original = declare("original-" + change, Map.of());
        for (int i = 0; i < JOB_SIZE; i++) {
            channel.basicPublish("", original, null, new byte[0]);
        }
        channel.waitForConfirmsOrDie();
        String early = declare("early-" + change, Map.of());
        String late = declare("late-" + change, Map.of());
        String confirmedBefore = dryRun(survivor, original, early);
        String confirmedAfter = dryRun(survivor, original, late);
        // With this limit, one failure would make the message a dead letter.
        String hooked = declare("hooked-" + change, Map.of("x-delivery-limit", 0));
        String secret = "whsec_" + Base64.getEncoder().encodeToString(new byte[32]);
        survivor.api()
                .put("/api/webhooks/%2F/" + hooked, Map.of("queue", hooked, "url", receiver.url("/"), "secret", secret))
                .ok();
        channel.basicPublish("", hooked, null, new byte[0]);
        Received inFlight = receiver.next();

        try (var operator = new KeptConnection(survivor)) {
            operator.send("POST", confirmedBefore + "/confirm", "");
            eventually().pollInterval(Duration.ofMillis(1)).until(() -> channel.messageCount(early) > 0);
            make(change, leader);
            operator.receive().ok();
            operator.call("POST", confirmedAfter + "/confirm", "").ok();
        }

        assertThat(awaitDone(survivor, confirmedBefore).get("done").asInt()).isEqualTo(JOB_SIZE);
        assertThat(awaitDone(survivor, confirmedAfter).get("done").asInt()).isEqualTo(JOB_SIZE);
        assertThat(List.of(messagesIn(early), messagesIn(late))).containsOnly(JOB_SIZE);
        Received again = receiver.next();
        assertThat(again.header("webhook-id")).isEqualTo(inFlight.header("webhook-id"));
        again.answer(200);
        eventually().until(() -> messagesIn(hooked) == 0);
        assertThat(survivor.api().get("/api/webhooks/%2F/" + hooked).text()).contains("\"requests\":1,\"failures\":0");
    }

    private void make(Change change, TestNode leader) {
        try {
            switch (change) {
                case HAND_OVER -> cluster.makeLeader(cluster.follower());
                case STOP -> leader.stop();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private String declare(String queue, Map<String, Object> arguments) throws IOException {
        cluster.leader()
                .api()
                .put("/api/queues/%2F/" + queue, Map.of("durable", true, "arguments", arguments))
                .ok();
        return queue;
    }

    private int messagesIn(String queue) throws IOException {
        return cluster.leader()
                .api()
                .get("/api/queues/%2F/" + queue)
                .ok()
                .get("messages")
                .asInt();
    }

    /** Pulls a message, and returns the body that acks it. */
    private static Map<String, ?> receiptsOf(TestNode node, String queue) throws IOException {
        JsonNode pulled = node.api()
                .post(GATEWAY + "queues/" + queue + "/pull?wait=30000&lease=600000", Map.of())
                .ok();
        assertThat(pulled.get("messages")).hasSize(1);
        return Map.of("receipts", pulled.findValuesAsText("receipt"));
    }

    private static String dryRun(TestNode node, String from, String to) throws IOException {
        Map<String, ?> request = Map.of("filter", Map.of("queue", from), "queue", to, "dry_run", true);
        String job = "/api/jobs/"
                + node.api()
                        .post("/api/messages/%2F/resend", request)
                        .ok()
                        .get("id")
                        .asText();
        awaitDone(node, job);
        return job;
    }

    private static JsonNode awaitDone(TestNode node, String job) {
        return eventually()
                .until(
                        () -> node.api().get(job).ok(),
                        seen -> seen.get("state").asText().equals("done"));
    }
}
