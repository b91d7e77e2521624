package dev.waypost.cli;

import static dev.waypost.cli.SmallSegmentBroker.NO_HISTORY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueueMoveCommandTest {
    private static final int BACKLOG = 10_000;

    @TempDir
    Path folder;

    @Test
    void rebalanceProposesMovesAndMakesThemOnlyWhenTold() throws Exception {
        try (SmallSegmentBroker broker = start("data", 1)) {
            for (String queue : List.of("a", "b")) {
                broker.cli().run("queues create " + queue).ok();
            }
            broker.cli().run("cluster shards 2").ok();

            assertThat(broker.cli().run("cluster rebalance").rows()).contains("/ a 0 0 1");
            assertThat(broker.cli().run("queues show a").rows()).contains("shard 0");
            broker.cli().run("cluster rebalance --apply").ok();

            assertThat(broker.cli().run("queues show a").rows()).contains("shard 1");
            assertThat(broker.cli().run("cluster rebalance").errors()).contains("No move");
            assertThat(broker.cli().run("queues move b --shard 0").ok()).contains("already");
            assertThat(broker.cli().run("queues move b --shard 2").failure(1)).contains("no shard 2");
        }
    }

    @Test
    void aFolderThatIsStoppedWhileAQueueIsCopiedHasEachMessageOnceAndInOrder() throws Exception {
        try (SmallSegmentBroker broker = start("data", 2)) {
            fill(broker.channel());
            broker.cli().run("queues move q --shard 1 --no-wait").ok();
            broker.cli().run("backup", folder.resolve("backup.zip")).ok();
        }
        new CliRunner()
                .run("restore", folder.resolve("backup.zip"), folder.resolve("restored"))
                .ok();
        new CliRunner()
                .run("check", folder.resolve("data"), "--salvage", folder.resolve("salvaged"))
                .ok();

        for (String name : List.of("data", "restored", "salvaged")) {
            assertHasTheBacklog(name);
        }
    }

    @Test
    void aDeliveryThatTheFormerShardStillHadIsSalvagedAheadOfTheRest() throws Exception {
        try (SmallSegmentBroker broker = start("data", 2)) {
            Channel channel = broker.channel();
            fill(channel);
            channel.basicGet("q", false);

            assertThat(broker.cli().run("queues move q --shard 1").ok()).contains("Moved 'q' to shard 1.");
            assertThat(broker.cli().run("cluster status").rows()).contains("q / 0 1 settling 10,000");
            broker.cli().run("backup", folder.resolve("backup.zip")).ok();
        }
        new CliRunner()
                .run("restore", folder.resolve("backup.zip"), folder.resolve("restored"))
                .ok();
        new CliRunner()
                .run("check", folder.resolve("restored"), "--salvage", folder.resolve("salvaged"))
                .ok();

        assertHasTheBacklog("salvaged");
    }

    private void assertHasTheBacklog(String name) throws Exception {
        try (SmallSegmentBroker broker = start(name, 1)) {
            Channel channel = broker.channel();
            BlockingQueue<String> bodies = new LinkedBlockingQueue<>();
            channel.basicConsume(
                    "q", true, (tag, delivery) -> bodies.add(new String(delivery.getBody(), UTF_8)), tag -> {});
            channel.basicPublish("", "q", null, "last".getBytes(UTF_8));
            for (int i = 0; i <= BACKLOG; i++) {
                assertThat(bodies.poll(1, TimeUnit.MINUTES))
                        .as(name)
                        .isEqualTo(i == BACKLOG ? "last" : String.valueOf(i));
            }
        }
    }

    private static void fill(Channel channel) throws Exception {
        channel.confirmSelect();
        channel.queueDeclare("q", true, false, false, null);
        for (int i = 0; i < BACKLOG; i++) {
            channel.basicPublish("", "q", null, String.valueOf(i).getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie();
    }

    private SmallSegmentBroker start(String name, int shardCount) throws IOException {
        return new SmallSegmentBroker(folder.resolve(name), NO_HISTORY, shardCount);
    }
}
