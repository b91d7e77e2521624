package dev.waypost.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.cli.terminal.CommandFailure;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One node of a {@link LocalCluster}, as a child process. Each start overwrites its log. */
final class LocalClusterNode {
    final String name;
    final int amqpPort;
    final int httpPort;

    private final Path log;
    private final ProcessBuilder launcher;
    private Process process;

    /** Starts the node's process. */
    LocalClusterNode(String name, int amqpPort, int httpPort, Path folder, List<String> serve) {
        this.name = name;
        this.amqpPort = amqpPort;
        this.httpPort = httpPort;
        log = folder.resolve(name + ".log");
        launcher = new ProcessBuilder(serve.toArray(String[]::new))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.to(log.toFile()));
        launcher.command()
                .addAll(List.of(
                        "--node=" + name,
                        "--data=" + folder.resolve(name),
                        "--amqp-port=" + amqpPort,
                        "--http-port=" + httpPort));
        // These variables are meant for another broker, and could open the nodes to the network.
        launcher.environment().keySet().removeIf(variable -> variable.startsWith("WAYPOST_"));
        process = launch();
    }

    void restart() {
        process = launch();
    }

    Process process() {
        return process;
    }

    /** Throws if the process has ended. */
    boolean isReady() {
        boolean hasEnded = !process.isAlive();
        List<String> lines = lines();
        if (hasEnded) {
            String reason = lines.isEmpty() ? "it was killed" : lines.get(lines.size() - 1);
            throw CommandFailure.of("node '" + name + "' did not start: " + reason.replaceFirst("^waypost: ", ""));
        }
        return lines.stream().anyMatch(line -> line.contains("Waypost ready"));
    }

    private Process launch() {
        try {
            return launcher.start();
        } catch (IOException failed) {
            throw CommandFailure.of("cannot start node '" + name + "'", failed);
        }
    }

    private List<String> lines() {
        try {
            return new String(Files.readAllBytes(log), UTF_8).lines().toList();
        } catch (IOException failed) {
            throw CommandFailure.of("cannot read " + log, failed);
        }
    }
}
