package dev.waypost.cli;

import static dev.waypost.cli.SmallSegmentBroker.NO_HISTORY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waypost.Waypost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queues a, b and c are on shards 0, 1 and 2. */
class ShardedFolderTest {
    private static final int CIRCLING = 200;

    @TempDir
    Path folder;

    @Test
    void theCommandAddsShardsAndShowsThem() throws Exception {
        try (SmallSegmentBroker broker = start("data", 1)) {
            assertThat(broker.cli().run("cluster status").ok()).doesNotContain("SHARD");

            assertThat(broker.cli().run("cluster shards 3").rows()).hasSize(4);
            fill(broker);

            assertThat(broker.cli().run("cluster status").rows()).anyMatch(row -> row.startsWith("2 waypost 1 1 "));
            assertThat(broker.cli().run("cluster shards 2").failure(1)).contains("there are 3 shards");
        }
    }

    /**
     * Each message goes round by dead-lettering, so a backup whose shards are cut at different moments loses or doubles
     * some.
     */
    @Test
    void aBackupOfMessagesThatCircleBetweenShardsHasEachOnce() throws Exception {
        try (SmallSegmentBroker broker = start("data", 3)) {
            Channel channel = broker.channel();
            List<String> queues = List.of("a", "b", "c");
            AtomicInteger hops = new AtomicInteger();
            for (int i = 0; i < 3; i++) {
                channel.queueDeclare(
                        queues.get(i),
                        true,
                        false,
                        false,
                        Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", queues.get((i + 1) % 3)));
            }
            channel.confirmSelect();
            for (int i = 0; i < CIRCLING; i++) {
                channel.basicPublish("", "a", null, String.valueOf(i).getBytes(UTF_8));
            }
            channel.waitForConfirmsOrDie();
            for (String queue : queues) {
                Channel consumer = broker.channel();
                consumer.basicQos(20);
                consumer.basicConsume(
                        queue,
                        false,
                        (tag, delivery) -> {
                            consumer.basicReject(delivery.getEnvelope().getDeliveryTag(), false);
                            hops.incrementAndGet();
                        },
                        tag -> {});
            }
            for (int i = 0; i < 3; i++) {
                hops.set(0);
                await().atMost(BrokerProcess.TIMEOUT).until(() -> hops.get() > CIRCLING);
                broker.cli().run("backup", folder.resolve(i + ".zip")).ok();
            }
        }

        for (int i = 0; i < 3; i++) {
            assertThat(new CliRunner()
                            .run("restore", folder.resolve(i + ".zip"), folder.resolve("restored" + i))
                            .ok())
                    .contains(" " + CIRCLING + " queued messages");
            new CliRunner()
                    .run("check", folder.resolve("restored" + i), "--salvage", folder.resolve("salvaged" + i))
                    .ok();
            for (String name : List.of("restored" + i, "salvaged" + i)) {
                try (SmallSegmentBroker broker = start(name, 1)) {
                    List<String> found = new ArrayList<>();
                    await().atMost(BrokerProcess.TIMEOUT).until(() -> {
                        found.addAll(drain(broker));
                        return found.size() >= CIRCLING;
                    });
                    assertThat(found)
                            .as(name)
                            .containsExactlyInAnyOrderElementsOf(IntStream.range(0, CIRCLING)
                                    .mapToObj(String::valueOf)
                                    .toList());
                }
            }
        }
    }

    @Test
    void aMissingShardStopsTheStartAndTheOthersAreSalvaged() throws Exception {
        try (SmallSegmentBroker broker = start("data", 3)) {
            fill(broker);
        }
        Files.move(folder.resolve("data/shard-1"), folder.resolve("elsewhere"));

        assertThatThrownBy(() -> start("data", 1)).hasMessageContainingAll("has 3 shards", "shard-1 are missing");
        assertThat(check().output()).contains("shard-1/", "missing");
        new CliRunner()
                .run("check", folder.resolve("data"), "--salvage", folder.resolve("new"))
                .ok();

        try (SmallSegmentBroker broker = start("new", 1)) {
            assertThat(drain(broker)).containsExactly("a", "c");
        }
    }

    @Test
    void shardsThatAreSwappedOrFromDifferentTimesStopTheStart() throws Exception {
        start("data", 3).close();
        Files.createDirectory(folder.resolve("earlier"));
        for (String name : folder.resolve("data/shard-2").toFile().list()) {
            Files.copy(folder.resolve("data/shard-2/" + name), folder.resolve("earlier/" + name));
        }
        try (SmallSegmentBroker broker = start("data", 1)) {
            fill(broker);
        }

        swap("data/shard-1", "data/shard-2");
        assertThatThrownBy(() -> start("data", 1)).hasMessageContaining("shard-1 has the files of shard 2");
        swap("data/shard-1", "data/shard-2");
        swap("earlier", "data/shard-2");
        assertThatThrownBy(() -> start("data", 1)).hasMessageContaining("shard-2 are older");
        assertThat(check().output()).contains("shard-2/checkpoint", "older");
    }

    @Test
    void damageIsReportedWithItsShardAndLostDefinitionsComeFromAnother() throws Exception {
        try (SmallSegmentBroker broker = start("data", 3)) {
            fill(broker);
        }
        assertThat(check().ok()).contains("3 queues, 3 queued messages");
        for (Path file : List.of(
                folder.resolve("data/checkpoint"),
                folder.resolve("data/checkpoint.spare"),
                folder.resolve("data/shard-2/checkpoint"))) {
            Files.write(file, new byte[100]);
        }
        Path journal = folder.resolve("data/journal-0000000000000000000.log");
        byte[] bytes = Files.readAllBytes(journal);
        Arrays.fill(bytes, 100, bytes.length - 10, (byte) 1);
        Files.write(journal, bytes);

        assertThat(new CliRunner()
                        .run("check", folder.resolve("data"), "--salvage", folder.resolve("new"))
                        .ok())
                .contains("shard-2/checkpoint");

        try (SmallSegmentBroker broker = start("new", 1)) {
            assertThat(broker.cli().run("consume b --wait 0").rows()).containsExactly("b");
            assertThat(broker.cli().run("consume c --wait 0").rows()).containsExactly("c");
        }
    }

    @Test
    void aClustersNodeRefusesShardsAndLeavesTheFolderAsItIs() throws Exception {
        start("data", 2).close();
        Waypost.Builder node =
                Waypost.builder().amqpPort(0).node("a").peer("a", "127.0.0.1:1").clusterSecret("s".repeat(32));

        assertThatThrownBy(node.dataDirectory(folder.resolve("data"))::start)
                .hasMessageContaining("a cluster has one shard");
        assertThatThrownBy(node.dataDirectory(folder.resolve("new")).shards(2)::start)
                .hasMessageContaining("a cluster has one shard");

        assertThat(folder.resolve("data/cluster")).doesNotExist();
    }

    private SmallSegmentBroker start(String name, int shardCount) throws IOException {
        return new SmallSegmentBroker(folder.resolve(name), NO_HISTORY, shardCount);
    }

    private CliRunner.Result check() {
        return new CliRunner().run("check", folder.resolve("data"));
    }

    private void swap(String one, String other) throws IOException {
        Path aside = Files.move(folder.resolve(one), folder.resolve("aside"));
        Files.move(folder.resolve(other), folder.resolve(one));
        Files.move(aside, folder.resolve(other));
    }

    private static void fill(SmallSegmentBroker broker) throws Exception {
        Channel channel = broker.channel();
        channel.confirmSelect();
        for (String queue : List.of("a", "b", "c")) {
            channel.queueDeclare(queue, true, false, false, null);
            channel.basicPublish("", queue, null, queue.getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie();
    }

    private static List<String> drain(SmallSegmentBroker broker) throws Exception {
        Channel channel = broker.channel();
        List<String> bodies = new ArrayList<>();
        for (String queue : List.of("a", "b", "c")) {
            for (GetResponse got = channel.basicGet(queue, true); got != null; got = channel.basicGet(queue, true)) {
                bodies.add(new String(got.getBody(), UTF_8));
            }
        }
        return bodies;
    }
}
