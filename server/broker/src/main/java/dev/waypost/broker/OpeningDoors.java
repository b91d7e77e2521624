package dev.waypost.broker;

import static java.util.Objects.requireNonNull;

import dev.waypost.amqp.connection.Visitors;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Creates the {@link Doors} on another thread while the store opens. Closing this closes the listeners. */
final class OpeningDoors implements AutoCloseable {
    private final Thread thread;
    private @Nullable Doors doors;
    private @Nullable Throwable failure;

    OpeningDoors(BrokerSettings settings, @Nullable Visitors visitors, String threadName) {
        thread = new Thread(
                () -> {
                    try {
                        doors = new Doors(settings, visitors, threadName);
                    } catch (IOException | RuntimeException | Error failed) {
                        failure = failed;
                    }
                },
                threadName + "-opening");
        thread.start();
    }

    Doors await() throws IOException {
        Threads.join(thread);
        if (failure instanceof IOException refused) {
            throw refused;
        }
        if (failure instanceof Error error) {
            throw error;
        }
        if (doors == null) {
            throw (RuntimeException) requireNonNull(failure);
        }
        return doors;
    }

    @Override
    public void close() {
        Threads.join(thread);
        if (doors != null) {
            doors.close();
        }
    }
}
