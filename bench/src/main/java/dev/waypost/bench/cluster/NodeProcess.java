package dev.waypost.bench.cluster;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bench.ProcessGauges;
import dev.waypost.bench.ScratchFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's process. Its ports, its data folder and its log outlast restarts. */
public final class NodeProcess {
    public final String name;
    final int peerPort;
    public final NodeApi api;

    private final int debugPort;
    private final List<ProxyLink> proxies = new ArrayList<>();
    private final ScratchFolder data;
    private final Path log;
    private final ProcessBuilder launcher;
    private final ConnectionFactory clients = new ConnectionFactory();
    private volatile @Nullable Process process;
    private boolean shouldRun;

    NodeProcess(String name, Path folder, FreePorts ports, ProcessBuilder launcher) throws IOException {
        this.name = name;
        this.launcher = launcher;
        peerPort = ports.take();
        debugPort = ports.take();
        data = new ScratchFolder(folder.resolve(name));
        log = folder.resolve(name + ".log");
        int httpPort = ports.take();
        api = new NodeApi(httpPort);
        clients.setHost("127.0.0.1");
        clients.setPort(ports.take());
        clients.setAutomaticRecoveryEnabled(false);
        clients.setRequestedHeartbeat(3);
        launcher.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
        launcher.command()
                .addAll(List.of(
                        "--node=" + name,
                        "--data=" + data.path(),
                        "--amqp-port=" + clients.getPort(),
                        "--http-port=" + httpPort));
    }

    void setPeers(String peers) {
        launcher.command().add("--peers=" + peers);
    }

    /** The proxy refuses connections while this node is down, so that the other nodes can tell dead from silent. */
    void addProxy(ProxyLink proxy) {
        proxies.add(proxy);
    }

    /** Takes effect from the next start on. The node then accepts a debugger on loopback. */
    public void allowDiskFaults() {
        launcher.environment().merge("JAVA_OPTS", " " + DiskFault.javaOption(debugPort), String::concat);
    }

    public DiskFault attachToDisk() throws IOException {
        note("disk fault");
        return new DiskFault(debugPort);
    }

    /** Returns a copy of the connection factory, which the caller may change. It recovers no connection. */
    public ConnectionFactory newFactory() {
        return clients.clone();
    }

    public Connection connect() throws IOException, TimeoutException {
        return clients.newConnection();
    }

    /** Does not wait until the node is ready, since that may need other nodes. */
    public void start() {
        note("start");
        try {
            for (ProxyLink proxy : proxies) {
                proxy.listenAgain();
            }
            process = launcher.start();
            shouldRun = true;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Sends SIGKILL without waiting, so that several nodes can die at once. */
    public void kill() {
        shouldRun = false;
        Process running = process;
        if (running != null && running.isAlive()) {
            note("SIGKILL");
            proxies.forEach(ProxyLink::refuse);
            running.destroyForcibly();
        }
    }

    void terminate() {
        shouldRun = false;
        signal("TERM");
    }

    /** Has the JVM write its threads' stacks to its log. */
    void dumpThreads() {
        if (!hasEnded()) {
            signal("QUIT");
        }
    }

    public void pause() {
        signal("STOP");
    }

    public void resume() {
        signal("CONT");
    }

    boolean hasEnded() {
        Process last = process;
        return last == null || !last.isAlive();
    }

    public void awaitEnd() {
        Process last = process;
        if (last != null) {
            last.onExit().join();
            proxies.forEach(ProxyLink::refuse);
        }
    }

    int exitStatus() {
        return requireNonNull(process).exitValue();
    }

    boolean hasCrashed() {
        return shouldRun && hasEnded();
    }

    public void wipe() throws IOException {
        note("wipe");
        data.delete();
    }

    public ProcessGauges gauges() {
        return new ProcessGauges(requireNonNull(process).toHandle());
    }

    /** By its log, since a node that is elected again looks no different from outside. */
    public long electionsWon() throws IOException {
        try (Stream<String> lines = Files.lines(log)) {
            return lines.filter(line -> line.contains("leading the cluster")).count();
        }
    }

    @Override
    public String toString() {
        return name;
    }

    private void signal(String signal) {
        note("SIG" + signal);
        // The shell's built-in kill, since a small image may have no other.
        String command =
                "kill -s %s %d".formatted(signal, requireNonNull(process).pid());
        try {
            if (new ProcessBuilder("sh", "-c", command).start().onExit().join().exitValue() != 0) {
                throw new ClusterFailure("node %s could not be sent SIG%s".formatted(name, signal));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void note(String event) {
        try {
            Files.writeString(log, "%s ==== %s%n".formatted(Instant.now(), event), CREATE, APPEND);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
