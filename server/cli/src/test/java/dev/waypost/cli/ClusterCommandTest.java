package dev.waypost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.Waypost;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real nodes are slow to start, so one test takes a cluster through all of its life. */
class ClusterCommandTest {
    private final CliRunner cli = new CliRunner();

    @TempDir
    Path folder;

    @Test
    void aTrialClusterIsChangedUnderLoadAndLosesNothing() throws Exception {
        try (var trial = new ClusterTryProcess(folder)) {
            JsonNode started = trial.awaitReady();
            Path home = Path.of(started.get("folder").asText());
            cli.set("WAYPOST_URL", started.at("/nodes/0/http").asText());
            cli.run("queues create orders").ok();
            try (var added = startNodeD(trial, home);
                    var publisher = new SteadyPublisher("orders", amqpAddresses(trial))) {
                publisher.awaitMoreConfirms();
                transferToB(trial);
                publisher.awaitMoreConfirms();
                addD(trial, added);
                publisher.awaitMoreConfirms();
                removeTheLeaderBThroughItself(started.at("/nodes/1"));
                publisher.awaitMoreConfirms();
                killCAndSeeItReturn(trial, started);
                publisher.awaitMoreConfirms();
                expectDToHold(publisher.stop());
            }
            trial.stop();
            assertThat(home).doesNotExist();
            assertThat(process(started, 0)).isEmpty();
        }
    }

    @Test
    void aBrokerOnItsOwnHasAStatusAndRefusesChanges() throws IOException {
        try (var broker = new SmallSegmentBroker(folder, SmallSegmentBroker.NO_HISTORY)) {
            CliRunner alone = broker.cli();

            assertThat(alone.run("cluster status").rows())
                    .startsWith("NODE ROLE LAG MAX LEVEL DISK FREE")
                    .anyMatch(row -> row.matches("waypost leader 0 2 [\\d.,]+ .iB"))
                    .endsWith("Feature level 2");
            assertThat(alone.run("cluster add b b.invalid:1").failure(1)).contains("in no cluster");
            assertThat(alone.run("cluster remove waypost").failure(1)).contains("in no cluster");
            assertThat(alone.run("cluster transfer").failure(1)).contains("in no cluster");
        }
    }

    @Test
    void recoverMakesANodesFolderThatOfASingleBroker() throws Exception {
        try (var broker = new SmallSegmentBroker(folder, SmallSegmentBroker.NO_HISTORY)) {
            broker.cli().run("queues create orders").ok();
        }
        assertThat(cli.run("cluster recover", folder).failure(1)).contains("not the data folder of a cluster's node");
        try (var node = Waypost.builder()
                .dataDirectory(folder)
                .amqpPort(0)
                .httpPort(0)
                .minFreeDisk(0)
                .node("a")
                .peer("a", "127.0.0.1:" + ClusterTryProcess.freePorts())
                .clusterSecret("what only the nodes know")
                .start()) {
            assertThat(node.awaitReady()).isTrue();
            cli.run("publish orders kept --url", node.httpUri()).ok();
            assertThat(cli.run("cluster recover", folder).failure(1)).contains("is locked");
        }

        JsonNode reach = cli.run("cluster recover --dry-run --json", folder).json();

        assertThat(cli.run("cluster recover", folder).ok())
                .startsWith(
                        "Recovered node 'a' up to term %s, entry %s.".formatted(reach.get("term"), reach.get("entry")));
        try (var broker = new SmallSegmentBroker(folder, SmallSegmentBroker.NO_HISTORY)) {
            assertThat(broker.cli().run("consume orders --count 1").rows()).containsExactly("kept");
        }
    }

    @Test
    void aTrialsPortsMustNotOverlap() {
        assertThat(cli.run("cluster try --amqp-port 7000 --http-port 7002").failure(2))
                .contains("3 or more apart");
    }

    private void transferToB(ClusterTryProcess trial) throws IOException {
        assertThat(cli.run("cluster transfer c").rows()).containsExactly("Node 'c' leads.");
        assertThat(cli.run("cluster transfer b").rows()).containsExactly("Node 'b' leads.");
        assertThat(cli.run("cluster status").rows())
                .anyMatch(row -> row.startsWith("b leader 127.0.0.1:" + (trial.peerPort + 1)));
        assertThat(cli.run("cluster transfer nobody").failure(1)).contains("nobody");
    }

    private void addD(ClusterTryProcess trial, BrokerProcess added) throws IOException {
        // Its process may still be starting, and the cluster refuses a node that does not answer.
        await().atMost(BrokerProcess.TIMEOUT)
                .ignoreException(ConnectException.class)
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), trial.peerPort + 3).close());
        JsonNode status = cli.run("cluster add --json d 127.0.0.1:" + (trial.peerPort + 3))
                .json();

        assertThat(status.findValuesAsText("name")).containsExactly("a", "b", "c", "d");
        assertThat(status.at("/nodes/3/role").asText()).isEqualTo("follower");
        added.awaitReady();
    }

    private void removeTheLeaderBThroughItself(JsonNode b) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(b.get("amqp").asText());
        factory.setAutomaticRecoveryEnabled(false);
        var client = factory.newConnection();

        JsonNode status =
                cli.run("cluster remove --json b --url", b.get("http").asText()).json();

        assertThat(status.findValuesAsText("name")).containsExactly("a", "c", "d");
        await().atMost(BrokerProcess.TIMEOUT).until(() -> !client.isOpen());
        assertThat(client.getCloseReason()).hasMessageContaining("CONNECTION_FORCED");
        assertThat(cli.run("cluster remove b").failure(1)).contains("'b'");
    }

    private void killCAndSeeItReturn(ClusterTryProcess trial, JsonNode started) {
        process(started, 2).orElseThrow().destroyForcibly();

        await().atMost(BrokerProcess.TIMEOUT).until(() -> trial.errors().contains("Node 'c' is starting"));
        String url = started.at("/nodes/2/http").asText();
        await().atMost(BrokerProcess.TIMEOUT)
                .until(() -> cli.run("cluster status --url", url).status() == 0);
    }

    private void expectDToHold(int confirmed) {
        cli.run("cluster transfer d").ok();

        assertThat(cli.run("consume orders --wait 1s").rows().stream()
                        .distinct()
                        .limit(confirmed))
                .containsExactlyElementsOf(
                        IntStream.range(0, confirmed).mapToObj(String::valueOf).toList());
    }

    private BrokerProcess startNodeD(ClusterTryProcess trial, Path home) throws IOException {
        String peers = IntStream.range(0, 4)
                .mapToObj(i -> "abcd".charAt(i) + "=127.0.0.1:" + (trial.peerPort + i))
                .collect(Collectors.joining(","));
        return new BrokerProcess(
                folder, 0, "--node=d", "--peers=" + peers, "--cluster-secret-file=" + home.resolve("secret"));
    }

    private static List<Address> amqpAddresses(ClusterTryProcess trial) {
        return List.of(new Address("127.0.0.1", trial.amqpPort), new Address("127.0.0.1", trial.amqpPort + 2));
    }

    private static Optional<ProcessHandle> process(JsonNode started, int node) {
        return ProcessHandle.of(started.get("nodes").get(node).get("pid").asLong());
    }
}
