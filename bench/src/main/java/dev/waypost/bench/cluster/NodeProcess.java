package dev.waypost.bench.cluster;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bench.ScratchFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One node's process. Its ports, its data folder and its log outlast restarts. */
final class NodeProcess {
    final String name;
    final int peerPort;
    final NodeApi api;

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

    Connection connect() throws IOException, TimeoutException {
        return clients.newConnection();
    }

    /** Does not wait until the node is ready, since that may need other nodes. */
    void start() {
        note("start");
        try {
            process = launcher.start();
            shouldRun = true;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Sends SIGKILL without waiting, so that several nodes can die at once. */
    void kill() {
        shouldRun = false;
        Process running = process;
        if (running != null && running.isAlive()) {
            note("SIGKILL");
            running.destroyForcibly();
        }
    }

    void terminate() {
        shouldRun = false;
        signal("TERM");
    }

    void pause() {
        signal("STOP");
    }

    void resume() {
        signal("CONT");
    }

    boolean hasEnded() {
        Process last = process;
        return last == null || !last.isAlive();
    }

    void awaitEnd() {
        Process last = process;
        if (last != null) {
            last.onExit().join();
        }
    }

    int exitStatus() {
        return requireNonNull(process).exitValue();
    }

    boolean hasCrashed() {
        return shouldRun && hasEnded();
    }

    void wipe() throws IOException {
        note("wipe");
        data.delete();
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
