package dev.waypost.bench.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.ScratchFolder;
import dev.waypost.bench.Stopwatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A cluster of broker processes on loopback. Their data and logs are kept unless the scenario has {@link #passed}. */
public final class ProcessCluster implements AutoCloseable {
    private static final int TIMEOUT_SECONDS = 90;
    private static final int POLL_MILLIS = 50;
    private static final int DUMP_MILLIS = 2000;

    /** Under load a follower is always a few batches behind. */
    private static final int USUAL_LAG = 50;

    private final ScratchFolder folder;
    private final List<NodeProcess> nodes = new CopyOnWriteArrayList<>();
    private final Thread stopper = new Thread(this::killAll);
    private boolean hasPassed;

    /** Says on which port one node calls another. */
    public interface Wiring {
        Wiring DIRECT = (caller, called, ports) -> called.peerPort;

        int port(NodeProcess caller, NodeProcess called, FreePorts ports) throws IOException;
    }

    public ProcessCluster(BrokerOptions options, int size, Wiring wiring, String... flags) throws IOException {
        folder = options.newFolder();
        Path secret =
                Files.writeString(folder().resolve("secret"), UUID.randomUUID().toString());
        FreePorts ports = new FreePorts();
        for (char name = 'a'; name < 'a' + size; name++) {
            var launcher = options.launcher(List.of(flags));
            launcher.command().add("--cluster-secret-file=" + secret);
            nodes.add(new NodeProcess(String.valueOf(name), folder(), ports, launcher));
        }
        for (NodeProcess node : nodes) {
            StringJoiner peers = new StringJoiner(",");
            for (NodeProcess peer : nodes) {
                peers.add(peer + "=127.0.0.1:" + (peer.equals(node) ? peer.peerPort : wiring.port(node, peer, ports)));
            }
            node.setPeers(peers.toString());
        }
        Runtime.getRuntime().addShutdownHook(stopper);
    }

    public List<NodeProcess> nodes() {
        return nodes;
    }

    public List<NodeProcess> others(List<NodeProcess> some) {
        return nodes.stream().filter(node -> !some.contains(node)).toList();
    }

    public Path folder() {
        return folder.path();
    }

    /** Starts every node, and returns the leader. */
    public NodeProcess start() throws InterruptedException {
        nodes.forEach(NodeProcess::start);
        return awaitHealthy();
    }

    /** Returns the leader, once every node is ready, votes and has caught up. */
    public NodeProcess awaitHealthy() throws InterruptedException {
        for (NodeProcess node : nodes) {
            await("node " + node + " is ready", node.api::saysReady);
        }
        return awaitValue("every node has caught up", this::leaderOfAll);
    }

    /** Sends SIGTERM, and returns once the node has ended. */
    public void stop(NodeProcess node) throws InterruptedException {
        node.terminate();
        await("node " + node + " has stopped", node::hasEnded);
        node.awaitEnd();
        if (node.exitStatus() != 0) {
            throw new ClusterFailure("node %s ended with status %d after SIGTERM".formatted(node, node.exitStatus()));
        }
    }

    public void makeLeader(NodeProcess node) throws InterruptedException {
        await("node " + node + " leads", () -> {
            boolean leads = node.api.leader().equals(node.name);
            if (!leads) {
                node.api.requestTransferTo(node.name);
            }
            return leads;
        });
    }

    public void await(String expectation, BooleanSupplier holds) throws InterruptedException {
        awaitValue(expectation, () -> Optional.of(expectation).filter(unused -> holds.getAsBoolean()));
    }

    private <T> T awaitValue(String expectation, Supplier<Optional<T>> attempt) throws InterruptedException {
        for (Stopwatch waiting = new Stopwatch(); waiting.seconds() < TIMEOUT_SECONDS; Thread.sleep(POLL_MILLIS)) {
            for (NodeProcess node : nodes) {
                if (node.hasCrashed()) {
                    throw new ClusterFailure(
                            "node %s ended by itself, with status %d".formatted(node, node.exitStatus()));
                }
            }
            Optional<T> value = attempt.get();
            if (value.isPresent()) {
                return value.get();
            }
        }
        nodes.forEach(NodeProcess::dumpThreads);
        Thread.sleep(DUMP_MILLIS);
        throw new ClusterFailure("waited %d s in vain until %s".formatted(TIMEOUT_SECONDS, expectation));
    }

    public void passed() {
        hasPassed = true;
    }

    @Override
    public void close() throws IOException {
        killAll();
        Runtime.getRuntime().removeShutdownHook(stopper);
        if (hasPassed) {
            folder.delete();
        } else {
            System.out.println("the nodes' logs and data are kept in " + folder());
        }
    }

    private Optional<NodeProcess> leaderOfAll() {
        JsonNode view = nodes.get(0).api.cluster();
        long keepingUp = view.path("nodes")
                .valueStream()
                .filter(member -> member.path("role").asText().matches("leader|follower"))
                .filter(member -> member.path("lag").asLong() <= USUAL_LAG)
                .count();
        return nodes.stream()
                .filter(node -> node.name.equals(view.path("leader").asText()) && keepingUp == nodes.size())
                .findFirst();
    }

    private void killAll() {
        nodes.forEach(NodeProcess::kill);
        nodes.forEach(NodeProcess::awaitEnd);
    }
}
