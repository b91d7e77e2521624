package dev.waypost.cli;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.terminal.JsonTrees;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** {@code waypost cluster try} in a JVM of its own. */
final class ClusterTryProcess implements AutoCloseable {
    /** Three each for AMQP and HTTP, and four for peers, so that a node can be added. */
    private static final int PORTS = 10;

    final int amqpPort = freePorts();
    final int httpPort = amqpPort + 3;
    final int peerPort = amqpPort + 6;

    private final Process process;
    private final Path output;
    private final Path errors;

    ClusterTryProcess(Path folder) throws IOException {
        output = folder.resolve("trial-output.txt");
        errors = folder.resolve("trial-errors.txt");
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "cluster",
                        "try",
                        "--json",
                        "--restart-after=0",
                        "--amqp-port=" + amqpPort,
                        "--http-port=" + httpPort,
                        "--peer-port=" + peerPort)
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
    }

    /** Returns the JSON that the command printed. */
    JsonNode awaitReady() throws IOException {
        await().atMost(BrokerProcess.TIMEOUT)
                .until(() -> Files.readString(output).endsWith("\n") || !process.isAlive());
        if (!process.isAlive()) {
            throw new AssertionError("the cluster did not start: " + errors());
        }
        return JsonTrees.parse(Files.readAllBytes(output));
    }

    String errors() throws IOException {
        return Files.readString(errors);
    }

    /** Stops the command as Ctrl-C would. */
    void stop() {
        process.destroy();
        process.onExit().join();
    }

    @Override
    public void close() {
        stop();
    }

    /** Below the ports that the system hands out, so that no other socket gets one meanwhile. */
    static int freePorts() throws IOException {
        int first = ThreadLocalRandom.current().nextInt(20_000, 25_000);
        for (int port = first; port < first + PORTS; port++) {
            try {
                new ServerSocket(port, 0, InetAddress.getLoopbackAddress()).close();
            } catch (BindException taken) {
                first = port + 1;
            }
        }
        return first;
    }
}
