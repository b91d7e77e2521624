package dev.waypost.cli.cluster;

import static java.util.Comparator.reverseOrder;
import static java.util.stream.Collectors.joining;

import dev.waypost.cli.terminal.CommandFailure;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The cluster of {@code waypost cluster try}: three nodes on loopback, in a temporary folder. It may be closed from
 * another thread at any time.
 */
final class LocalCluster implements AutoCloseable {
    static final List<String> NAMES = List.of("a", "b", "c");

    private final Path folder;
    private final Path secretFile;
    private final List<LocalClusterNode> nodes = new ArrayList<>();
    private boolean isClosed;

    LocalCluster() {
        try {
            // Only its owner can enter it, which also guards the secret.
            folder = Files.createTempDirectory("waypost-try-");
            secretFile = Files.writeString(folder.resolve("secret"), UUID.randomUUID() + "\n");
        } catch (IOException failed) {
            throw CommandFailure.of("cannot make a temporary folder", failed);
        }
    }

    Path folder() {
        return folder;
    }

    /** The ports are those of the first node; each further node takes the next. */
    synchronized List<LocalClusterNode> start(Class<?> main, int amqpPort, int httpPort, int peerPort) {
        String peers = IntStream.range(0, NAMES.size())
                .mapToObj(i -> NAMES.get(i) + "=127.0.0.1:" + (peerPort + i))
                .collect(joining(","));
        List<String> serve = new ArrayList<>(sameJava());
        serve.addAll(List.of(main.getName(), "serve", "--peers=" + peers, "--cluster-secret-file=" + secretFile));
        for (int i = 0; i < NAMES.size() && !isClosed; i++) {
            nodes.add(new LocalClusterNode(NAMES.get(i), amqpPort + i, httpPort + i, folder, serve));
        }
        return List.copyOf(nodes);
    }

    /** Asks every node, so that one which cannot start is noticed while the others wait for it. */
    synchronized boolean isReady() {
        return !isClosed && nodes.stream().filter(LocalClusterNode::isReady).count() == NAMES.size();
    }

    /** Runs the work unless the cluster is closed, and keeps it from closing meanwhile. */
    synchronized void unlessClosed(Runnable work) {
        if (!isClosed) {
            work.run();
        }
    }

    @Override
    public synchronized void close() {
        if (!isClosed) {
            isClosed = true;
            // Their data is about to go, so a clean stop would gain nothing.
            nodes.forEach(node -> node.process().destroyForcibly().onExit().join());
            deleteFolder();
        }
    }

    private void deleteFolder() {
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(reverseOrder()).map(Path::toFile).forEach(File::delete);
        } catch (IOException failed) {
            throw CommandFailure.of("cannot delete " + folder, failed);
        }
    }

    /** The java command, with this JVM's heap and compiler options. No agent: only one process can have its port. */
    private static List<String> sameJava() {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches("-X(m|X:).*"))
                .forEach(command::add);
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path")));
        return command;
    }
}
