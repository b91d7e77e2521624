package dev.waypost.cluster;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import dev.waypost.cluster.fixture.BackgroundPublisher;
import dev.waypost.cluster.fixture.SampleBrokerState;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import dev.waypost.store.segment.JournalSegments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CatchUpTest extends SharedCluster {
    private static final int MEBIBYTE = 1 << 20;

    /** A little more than one file of the journal holds. */
    private static final int JOURNAL_FILE_MEBIBYTES = 66;

    @Override
    protected void configure(Path folder) {
        cluster.with(settings -> settings.clusterLogSize(MEBIBYTE));
    }

    @Test
    void anEmptiedNodeCatchesUpUnderLoadAndCanLead() throws Exception {
        TestNode emptied = cluster.leader();
        SampleBrokerState sample = new SampleBrokerState(emptied);
        try (BackgroundPublisher publisher = new BackgroundPublisher(cluster)) {
            emptied.wipe();
            cluster.startAll();
            cluster.makeLeader(emptied);

            publisher.expectAllAt(emptied);
        }
        sample.expectAt(emptied);
    }

    @Test
    void anEmptiedNodeDoesNotElectANodeThatLacksConfirmedMessages() throws Exception {
        TestNode informed = cluster.leader();
        TestNode behind = cluster.followers().get(0);
        TestNode emptied = cluster.followers().get(1);
        behind.stop();
        SampleBrokerState sample = new SampleBrokerState(informed);
        cluster.stopAll();
        emptied.wipe();

        behind.start();
        emptied.start();

        // It says so after three seconds, in which the other has stood for election several times.
        log.awaitLine("waiting to join: the cluster has no leader");
        assertThat(List.of(behind.readiness(), emptied.readiness())).containsOnly(503);
        cluster.startAll();
        sample.expectAt(behind);
    }

    @Test
    void theLogIsNotKeptForANodeThatIsLongAwayWhichThenFetchesOnlyTheFilesThatItLacks() throws Exception {
        TestNode leader = cluster.leader();
        TestNode away = cluster.follower();
        Channel channel = leader.channel();
        channel.queueDeclare("bulk", true, false, false, Map.of());
        publishMebibytes(channel, 0, JOURNAL_FILE_MEBIBYTES);
        eventually().until(() -> journalFiles(away).size() > 1);
        away.stop();
        Path kept = journalFiles(away).get(0);
        Object keptKey = keyOf(kept);

        publishMebibytes(channel, JOURNAL_FILE_MEBIBYTES, 2 * JOURNAL_FILE_MEBIBYTES);
        SampleBrokerState sample = new SampleBrokerState(leader);

        cluster.startAll();
        log.awaitLine("copied the leader's data");
        assertThat(keyOf(kept)).as("the file that it had").isEqualTo(keptKey);
        cluster.makeLeader(away);
        sample.expectAt(away);
        expectMebibytes(away.channel(), 2 * JOURNAL_FILE_MEBIBYTES);
    }

    private static void publishMebibytes(Channel channel, int from, int to) throws Exception {
        for (int number = from; number < to; number++) {
            channel.basicPublish("", "bulk", MessageProperties.MINIMAL_PERSISTENT_BASIC, body(number));
            channel.waitForConfirmsOrDie(TestCluster.TIMEOUT.toMillis());
        }
    }

    private static void expectMebibytes(Channel channel, int count) throws IOException {
        for (int number = 0; number < count; number++) {
            assertThat(Arrays.mismatch(channel.basicGet("bulk", true).getBody(), body(number)))
                    .as("where body %d differs", number)
                    .isNegative();
        }
    }

    private static byte[] body(int number) {
        byte[] body = new byte[MEBIBYTE];
        new SplittableRandom(number).nextBytes(body);
        return body;
    }

    private static List<Path> journalFiles(TestNode node) throws IOException {
        try (Stream<Path> files = Files.list(node.folder)) {
            return files.filter(file ->
                            JournalSegments.isFileName(file.getFileName().toString()))
                    .sorted()
                    .toList();
        }
    }

    private static Object keyOf(Path file) throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }
}
