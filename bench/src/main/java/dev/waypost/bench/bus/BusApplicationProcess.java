package dev.waypost.bench.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.bench.ExternalProgram;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link BusApplication} in a JVM of its own. It ends when this JVM does, because its input closes. */
final class BusApplicationProcess implements AutoCloseable {
    private final ProcessBuilder launcher;
    private final String database;
    private final AtomicInteger duplicates = new AtomicInteger();
    private @Nullable Process process;
    private CompletableFuture<Boolean> ready = new CompletableFuture<>();

    BusApplicationProcess(String database, Object... arguments) {
        this.database = database;
        var command = new ArrayList<>(List.of(
                ExternalProgram.ofJdk("java"),
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                System.getProperty("java.class.path"),
                BusApplication.class.getName()));
        Stream.of(arguments).map(Object::toString).forEach(command::add);
        launcher = new ProcessBuilder(command).redirectErrorStream(true);
    }

    void start() throws IOException {
        var started = launcher.start();
        var signal = new CompletableFuture<Boolean>();
        process = started;
        ready = signal;
        started.getOutputStream().write((database + "\n").getBytes(UTF_8));
        started.getOutputStream().flush();
        new Thread(() -> {
                    started.inputReader(UTF_8).lines().forEach(line -> {
                        switch (line) {
                            case BusApplication.READY -> signal.complete(true);
                            case BusApplication.DUPLICATE -> duplicates.incrementAndGet();
                            default -> System.err.println(line);
                        }
                    });
                    signal.complete(false);
                })
                .start();
    }

    /** Returns once the process is ready, and throws if it has ended by itself. */
    void awaitWorking() {
        if (!ready.orTimeout(2, TimeUnit.MINUTES).join()
                || !requireNonNull(process).isAlive()) {
            throw new IllegalStateException("a publisher or subscriber ended by itself");
        }
    }

    /** Like {@code kill -9}. */
    void kill() {
        if (process != null) {
            process.toHandle().destroyForcibly();
            process.onExit().join();
        }
    }

    int duplicates() {
        return duplicates.get();
    }

    @Override
    public void close() {
        kill();
    }
}
