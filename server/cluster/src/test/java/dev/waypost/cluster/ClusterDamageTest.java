package dev.waypost.cluster;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waypost.cluster.fixture.NodeFiles;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The cluster is founded on a single broker's folder, since only there can a test move the clock. Each queue's messages
 * have a segment to themselves. The packed segments have no facts, so their index entries cannot come from the journal.
 */
class ClusterDamageTest extends SharedCluster {
    private static final List<String> PACKED = List.of("packed-read", "packed-lost", "packed-copied");
    private static final List<String> UNPACKED = List.of("joined", "read", "cut", "kept", "everywhere", "only-here");
    /** More than a checkpoint holds of an index, so that each queue has a page. */
    private static final int MESSAGES = 40;

    private static final int LARGE = 7;

    @Override
    protected void configure(Path folder) throws Exception {
        TestNode founder = cluster.node("a");
        NodeFiles files = NodeFiles.of(founder);
        founder.startStandalone();
        Channel channel = founder.channel();
        channel.queueDeclare(
                "deduplicated",
                true,
                false,
                false,
                Map.of("x-dedup-window", Duration.ofDays(10).toMillis()));
        publishIds(channel);
        channel.queuePurge("deduplicated");
        for (String queue : PACKED) {
            fillSegment(founder, channel, queue);
        }
        founder.running().testControl().advanceClock(Duration.ofDays(4).toMillis());
        eventually().until(() -> files.endingIn(".packed").size() >= PACKED.size());
        for (String queue : UNPACKED) {
            fillSegment(founder, channel, queue);
        }
        founder.stop();
    }

    @Test
    void anEmptiedNodeDoesNotCopyTheLeadersDamage() throws Exception {
        TestNode leader = cluster.leader();
        TestNode emptied = cluster.follower();
        List<String> victims = List.of(title("joined", 3), title("packed-copied", 3));
        emptied.wipe();
        for (String victim : victims) {
            NodeFiles.of(leader).flip(victim);
        }
        blankPages(leader);

        emptied.start();
        log.awaitLine("copied the leader's data");
        log.awaitLine("index entries from other replicas");
        cluster.leader();

        for (String victim : victims) {
            assertThat(NodeFiles.of(emptied).journalHolds(victim)).isTrue();
            assertThat(NodeFiles.of(leader).journalHolds(victim)).isTrue();
        }
        letLead(emptied);
        expectAll(emptied, "joined");
        expectAll(emptied, "packed-copied");
    }

    @Test
    void aConsumerGetsInOrderWhatIsDamagedOnTwoNodesAndTheAlarmEnds() throws Exception {
        TestNode leader = cluster.leader();
        NodeFiles files = NodeFiles.of(leader);
        awaitNoAlarm(leader);
        List<String> victims = List.of(title("read", 3), endOf("read", LARGE), title("packed-read", 3));
        for (String victim : victims) {
            files.flip(victim);
        }
        NodeFiles.of(cluster.followers().get(0)).flip(title("read", 3));
        NodeFiles.of(cluster.followers().get(1)).flip(endOf("read", LARGE));
        NodeFiles.of(cluster.followers().get(1)).flip(title("packed-read", 3));

        Channel channel = leader.channel();
        for (String queue : List.of("read", "packed-read")) {
            assertThat(take(channel, queue, MESSAGES, false))
                    .isEqualTo(bodies(queue).toList());
        }

        log.awaitLine("alarm damaged_file");
        for (String victim : victims) {
            eventually().until(() -> files.journalHolds(victim));
        }
        awaitNoAlarm(leader);
        assertThat(leader.api().get("/api/queues").text()).doesNotContain("amq.damaged.read", "amq.damaged.packed");
        channel.close();
    }

    @Test
    void filesThatAreDamagedMissingOrCutShortOnAMajorityComeBackAtTheStart() throws Exception {
        TestNode first = cluster.follower();
        TestNode second = cluster.followers().get(1);
        Channel channel = cluster.leader().channel();
        channel.queueDeclare("recent", true, false, false, null);
        List<String> recent = bodies("recent").limit(3).toList();
        for (String body : recent) {
            channel.basicPublish("", "recent", null, body.getBytes(ISO_8859_1));
            channel.waitForConfirmsOrDie();
        }
        // A later entry tells the followers that these are committed.
        channel.queueDeclare("later", true, false, false, null);
        for (TestNode node : List.of(first, second)) {
            eventually().until(() -> NodeFiles.of(node).journalHolds("later"));
        }
        cluster.stopAll();
        NodeFiles.of(first).blankBefore(recent.get(0));
        NodeFiles.of(second).blankBefore(recent.get(1));
        Files.delete(NodeFiles.of(first).segmentOf(title("packed-lost", 0)));
        Files.delete(first.folder.resolve("index-000000.pages"));
        NodeFiles.halve(first.folder.resolve("checkpoint"));
        NodeFiles.halve(NodeFiles.of(second).segmentOf(title("cut", 0)));
        blankPages(second);

        cluster.startAll();

        eventually().until(() -> NodeFiles.of(first).journalHolds(title("packed-lost", 0)));
        eventually().until(() -> NodeFiles.of(second).journalHolds(title("cut", MESSAGES - 1)));
        log.awaitLine("index-000000.pages is no longer damaged");
        letLead(first);
        expectAll(first, "packed-lost");
        awaitNoAlarm(first);
        channel = first.channel();
        assertThat(take(channel, "recent", 3, true)).isEqualTo(recent);
        publishIds(channel);
        assertThat(channel.messageCount("deduplicated")).isZero();
    }

    @Test
    void aMessageThatIsDamagedOnAllNodesCostsAJoiningNodeOnlyThatMessage() throws Exception {
        TestNode emptied = cluster.follower();
        Path segment = NodeFiles.of(emptied).segmentOf(title("everywhere", 0)).getFileName();
        byte[] backup = Files.readAllBytes(emptied.folder.resolve(segment));
        cluster.stopAll();
        for (TestNode node : cluster.nodes()) {
            NodeFiles.of(node).flip(title("everywhere", 3));
        }

        emptied.wipe();
        cluster.startAll();
        letLead(emptied);

        Channel channel = emptied.channel();
        assertThat(take(channel, "everywhere", MESSAGES - 1, true))
                .isEqualTo(bodies("everywhere")
                        .filter(body -> !body.startsWith(title("everywhere", 3)))
                        .toList());
        assertThat(channel.messageCount("amq.damaged.everywhere")).isOne();

        NodeFiles.overwrite(cluster.follower().folder.resolve(segment), 0, backup);
        assertThat(take(channel, "everywhere", 1, true)).containsExactly(body("everywhere", 3));
        awaitNoAlarm(emptied);
        for (TestNode node : cluster.nodes()) {
            eventually().until(() -> NodeFiles.of(node).journalHolds(title("everywhere", 3)));
        }
    }

    @Test
    void aFolderThatCannotOpenIsReplacedWithoutAVoteAndWithoutLosingTheOnlyGoodCopy() throws Exception {
        TestNode informed = cluster.leader();
        TestNode behind = cluster.followers().get(0);
        TestNode damaged = cluster.followers().get(1);
        behind.stop();
        Channel channel = informed.channel();
        channel.queueDeclare("confirmed", true, false, false, null);
        channel.basicPublish("", "confirmed", null, "without the node that is behind".getBytes(ISO_8859_1));
        channel.waitForConfirmsOrDie();
        eventually().until(() -> NodeFiles.of(damaged).journalHolds("without the node that is behind"));
        cluster.stopAll();
        NodeFiles.of(informed).flip(title("only-here", 3));
        NodeFiles.of(behind).flip(title("only-here", 3));
        Files.delete(NodeFiles.of(damaged).segmentOf("without the node that is behind"));

        behind.start();
        damaged.start();
        // It says so after three seconds, in which the other has stood for election several times.
        log.awaitLine("waiting to repair the data folder: the cluster has no leader");
        assertThat(List.of(behind.readiness(), damaged.readiness())).containsOnly(503);

        cluster.startAll();
        letLead(damaged);
        assertThat(take(damaged.channel(), "confirmed", 1, true)).containsExactly("without the node that is behind");
        expectAll(damaged, "only-here");
    }

    @Test
    void aNodeWithoutAnIntactCheckpointCopiesTheLeadersAndKeepsItsOwnSegments() throws Exception {
        TestNode damaged = cluster.follower();
        damaged.stop();
        Path kept = NodeFiles.of(damaged).segmentOf(title("kept", 0));
        Object keptKey = Files.readAttributes(kept, BasicFileAttributes.class).fileKey();
        NodeFiles.halve(damaged.folder.resolve("checkpoint"));
        NodeFiles.halve(damaged.folder.resolve("checkpoint.spare"));

        cluster.startAll();

        log.awaitLine("copied the leader's data");
        assertThat(Files.readAttributes(kept, BasicFileAttributes.class).fileKey())
                .isEqualTo(keptKey);
        letLead(damaged);
        expectAll(damaged, "kept");
    }

    private void letLead(TestNode node) throws IOException {
        if (!cluster.leader().equals(node)) {
            cluster.makeLeader(node);
        }
    }

    private static void awaitNoAlarm(TestNode node) {
        eventually().until(() -> node.api().get("/api/alarms").ok().isEmpty());
    }

    private static void fillSegment(TestNode founder, Channel channel, String queue) throws Exception {
        channel.queueDeclare(queue, true, false, false, null);
        for (String body : bodies(queue).toList()) {
            channel.basicPublish("", queue, null, body.getBytes(ISO_8859_1));
        }
        channel.waitForConfirmsOrDie();
        NodeFiles files = NodeFiles.of(founder);
        Path filled = Collections.max(files.endingIn(".log"));
        founder.running().testControl().advanceClock(Duration.ofHours(5).toMillis());
        eventually().until(() -> !Collections.max(files.endingIn(".log")).equals(filled));
    }

    private static void publishIds(Channel channel) throws Exception {
        for (int id = 0; id < MESSAGES; id++) {
            channel.basicPublish(
                    "",
                    "deduplicated",
                    new AMQP.BasicProperties.Builder().messageId("id " + id).build(),
                    new byte[0]);
        }
        channel.waitForConfirmsOrDie();
    }

    private static void blankPages(TestNode node) throws IOException {
        Path pages = node.folder.resolve("index-000000.pages");
        NodeFiles.overwrite(pages, 0, new byte[(int) Files.size(pages)]);
    }

    private static void expectAll(TestNode node, String queue) throws Exception {
        assertThat(take(node.channel(), queue, MESSAGES, true))
                .isEqualTo(bodies(queue).toList());
    }

    private static List<String> take(Channel channel, String queue, int count, boolean acks) {
        return Stream.generate(() -> eventually().until(() -> channel.basicGet(queue, acks), Objects::nonNull))
                .limit(count)
                .map(got -> new String(got.getBody(), ISO_8859_1))
                .toList();
    }

    private static Stream<String> bodies(String queue) {
        return IntStream.range(0, MESSAGES).mapToObj(number -> body(queue, number));
    }

    /** One body of each queue is stored in parts. */
    private static String body(String queue, int number) {
        return title(queue, number) + " ".repeat(number == LARGE ? 300_000 : 100) + endOf(queue, number);
    }

    private static String title(String queue, int number) {
        return "<message %d of %s>".formatted(number, queue);
    }

    private static String endOf(String queue, int number) {
        return "<end of message %d of %s>".formatted(number, queue);
    }
}
