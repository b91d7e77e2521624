package dev.waypost.broker;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Creates the {@link Listeners} on another thread while the store opens. Closing this closes the listeners. */
final class ListenerStartup implements AutoCloseable {
    private final Thread thread;
    private @Nullable Listeners listeners;
    private @Nullable Throwable failure;

    ListenerStartup(BrokerSettings settings, String threadName) {
        thread = new Thread(
                () -> {
                    try {
                        listeners = new Listeners(settings, threadName);
                    } catch (IOException | RuntimeException | Error failed) {
                        failure = failed;
                    }
                },
                threadName + "-opening");
        thread.start();
    }

    Listeners await() throws IOException {
        BrokerThreads.join(thread);
        if (failure instanceof IOException refused) {
            throw refused;
        }
        if (failure instanceof Error error) {
            throw error;
        }
        if (listeners == null) {
            throw (RuntimeException) requireNonNull(failure);
        }
        return listeners;
    }

    @Override
    public void close() {
        BrokerThreads.join(thread);
        if (listeners != null) {
            listeners.close();
        }
    }
}
