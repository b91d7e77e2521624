package dev.waypost.junit;

import static java.util.Comparator.reverseOrder;

import dev.waypost.Waypost;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A broker and the temporary folder that outlasts its restarts. */
final class TemporaryBroker {
    private final Path folder;
    private final Waypost.Builder builder;
    private volatile Waypost broker;

    TemporaryBroker(Consumer<Waypost.Builder> settings) {
        folder = createFolder();
        // On a nearly full build machine, the usual reserve would make a test hang at its first publish.
        builder = Waypost.builder().dataDirectory(folder).amqpPort(0).minFreeDisk(0);
        try {
            settings.accept(builder);
            broker = builder.start();
        } catch (RuntimeException failure) {
            delete(folder);
            throw failure;
        }
    }

    Waypost broker() {
        return broker;
    }

    Path folder() {
        return folder;
    }

    synchronized Waypost restart() {
        broker.close();
        broker = builder.amqpPort(broker.amqpAddress().getPort()).start();
        return broker;
    }

    /** Throws if the broker had stopped by itself, so that the test is told why. */
    synchronized void discard() throws InterruptedException {
        broker.close();
        delete(folder);
        broker.awaitTermination();
    }

    private static Path createFolder() {
        try {
            return Files.createTempDirectory("waypost-");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void delete(Path folder) {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
