package dev.waypost.http.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ShardRoutesTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void shardsAreAddedUnderAClientThatKeepsItsChannelAndItsDelivery() throws Exception {
        Channel channel = broker.channel();
        channel.confirmSelect();
        declare(channel, "old");
        publish(channel, "old");
        long held = channel.basicGet("old", false).getEnvelope().getDeliveryTag();

        growTo(3).ok();
        declare(channel, "new", "newer");
        publish(channel, "new");
        channel.basicGet("new", false);
        channel.basicConsume("newer", false, (tag, delivery) -> {}, tag -> {});

        JsonNode shards = broker.api().get("/api/cluster").json().get("shards");
        assertThat(shards.findValuesAsText("queues")).containsExactly("1", "1", "1");
        assertThat(shards.findValuesAsText("messages")).containsExactly("1", "1", "0");
        assertThat(shards.findValues("journal_bytes")).hasSize(3).allMatch(bytes -> bytes.asLong() > 0);
        JsonNode channels = broker.api().get("/api/channels").json();
        assertThat(channels).hasSize(1);
        assertThat(channels.at("/0/messages_unacknowledged").asInt()).isEqualTo(2);
        assertThat(channels.at("/0/consumer_count").asInt()).isEqualTo(1);
        channel.basicAck(held, false);
        channel.queueDeclarePassive("old");
        broker.restart();
        assertThat(broker.api().get("/api/queues").json().findValuesAsText("messages_ready"))
                .containsExactly("1", "0", "0");
    }

    @Test
    void shardsAreNeverRemoved() {
        growTo(2).ok();
        growTo(2).ok();

        assertThat(growTo(1).reason(400)).contains("there are 2 shards");
        assertThat(growTo(33).reason(400)).contains("'count'");
    }

    @Test
    void aShardForWhoseMetadataThereIsNoMemoryIsRefused() throws Exception {
        broker.settings().maxStateMemory(1 << 20);
        declare(broker.channel(), IntStream.range(0, 100).mapToObj(i -> "q" + i).toArray(String[]::new));
        await().until(() -> broker.api()
                        .get("/api/cluster")
                        .json()
                        .at("/nodes/0/state_memory_used")
                        .asLong()
                > 50_000);

        assertThat(growTo(32).reason(400)).contains("max-state-memory");
        growTo(2).ok();
    }

    @Test
    void allShardsTogetherKeepToTheMemoryForState() throws Exception {
        broker.settings().shards(4).maxStateMemory(4 << 20);
        Channel channel = broker.channel();

        assertThatThrownBy(() -> declare(
                        channel, IntStream.range(0, 5000).mapToObj(i -> "q" + i).toArray(String[]::new)))
                .rootCause()
                .hasMessageContaining("max-state-memory 4194304");

        await().untilAsserted(() -> assertThat(broker.api()
                        .get("/api/cluster")
                        .json()
                        .at("/nodes/0/state_memory_used")
                        .asLong())
                .isBetween(2L << 20, 4L << 20));
    }

    @Test
    void aHostIsNotDeletedIfOtherShardsHoldMoreThanWasAllowedToBeLost() throws Exception {
        broker.settings().shards(2);
        Channel channel = broker.channel();
        channel.confirmSelect();
        declare(channel, "first", "second");
        publish(channel, "second");

        assertThat(broker.api().delete("/api/vhosts/%2F?if-at-most=0").status()).isEqualTo(400);
        broker.api().delete("/api/vhosts/%2F?if-at-most=1").ok();

        assertThat(broker.api().get("/api/queues").json()).isEmpty();
    }

    private TestApiClient.Response growTo(int count) {
        return broker.api().put("/api/cluster/shards", Map.of("count", count));
    }

    private static void declare(Channel channel, String... queues) throws IOException {
        for (String queue : queues) {
            channel.queueDeclare(queue, true, false, false, null);
        }
    }

    private static void publish(Channel channel, String queue) throws Exception {
        channel.basicPublish("", queue, null, new byte[1]);
        channel.waitForConfirmsOrDie();
    }
}
