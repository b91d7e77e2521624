package dev.waypost.cli;

import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code waypost serve} in a JVM of its own. */
final class BrokerProcess implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final Pattern READY = Pattern.compile("Waypost ready on amqp://127\\.0\\.0\\.1:(\\d+) ");

    private final Process process;
    private final Path output;
    private final Path errors;

    /** Its data folder is {@code data} in the given folder. */
    BrokerProcess(Path folder, int port, String... flags) throws IOException {
        output = Files.createTempFile(folder, "output", ".txt");
        errors = Files.createTempFile(folder, "errors", ".txt");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "serve",
                "--min-free-disk=0",
                "--http-port=0",
                "--login-timeout=" + TIMEOUT.toSeconds() + "s",
                "--amqp-port=" + port));
        command.addAll(List.of(flags));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile());
        // The JVM announces its own option variables on standard error.
        builder.environment().keySet().removeIf(name -> name.matches("WAYPOST_.*|.*JAVA.*_OPTIONS"));
        process = builder.start();
    }

    /** Returns the port that the ready line names. */
    int awaitReady() throws IOException {
        await().atMost(TIMEOUT).until(() -> READY.matcher(output()).find() || !process.isAlive());
        Matcher ready = READY.matcher(output());
        if (!ready.find()) {
            throw new AssertionError("the broker did not start: " + errors());
        }
        return Integer.parseInt(ready.group(1));
    }

    ConnectionFactory clients() throws IOException {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost("127.0.0.1");
        factory.setPort(awaitReady());
        // Checking a password is slow by design, and slower on a busy machine.
        factory.setHandshakeTimeout((int) TIMEOUT.multipliedBy(2).toMillis());
        factory.setAutomaticRecoveryEnabled(false);
        return factory;
    }

    int terminate() {
        process.destroy();
        return awaitExit();
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    int awaitExit() {
        await().atMost(TIMEOUT).until(() -> !process.isAlive());
        return process.exitValue();
    }

    long pid() {
        return process.pid();
    }

    String output() throws IOException {
        return Files.readString(output);
    }

    List<String> errors() throws IOException {
        return Files.readAllLines(errors);
    }

    @Override
    public void close() {
        kill();
    }
}
