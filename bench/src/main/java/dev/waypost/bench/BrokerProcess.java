package dev.waypost.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code bin/waypost serve} on a free port. Its port and data folder outlast kills; closing deletes the folder. */
public final class BrokerProcess implements AutoCloseable {
    public static final String GUEST_AUTHORIZATION =
            "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8));

    private static final Pattern READY = Pattern.compile("Waypost ready on (\\S+)");

    private static final Pattern HTTP = Pattern.compile("http://[\\w.:]+");

    private final ScratchFolder data;
    private final ProcessBuilder launcher;
    private final ConnectionFactory clients = new ConnectionFactory();
    private volatile @Nullable Process process;
    private String httpAddress = "";

    BrokerProcess(ScratchFolder data, ProcessBuilder launcher) {
        this.data = data;
        this.launcher = launcher.redirectError(ProcessBuilder.Redirect.INHERIT);
        launcher.command().addAll(List.of("--amqp-port=0", "--http-port=0", "--data=" + data.path()));
        clients.setAutomaticRecoveryEnabled(false);
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    /** Sets a flag, from the next start on. */
    public void set(String flag, String value) {
        launcher.command().removeIf(word -> word.startsWith(flag + "="));
        launcher.command().add(flag + "=" + value);
    }

    /** Takes effect from the next start on, and slows the broker a little. */
    public void trackDirectMemory() {
        launcher.environment().merge("JAVA_OPTS", " -XX:NativeMemoryTracking=summary", String::concat);
    }

    /** Takes effect from the next start on. */
    public void limitOpenFiles(int count) {
        launcher.command().addAll(0, List.of("sh", "-c", "ulimit -n " + count + " && exec \"$@\"", "sh"));
    }

    /** Returns once clients can connect. */
    public void start() throws IOException {
        Process started = launcher.start();
        process = started;
        var output = started.inputReader(UTF_8);
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            Matcher ready = READY.matcher(line);
            if (ready.find()) {
                URI address = URI.create(ready.group(1));
                clients.setHost(address.getHost());
                clients.setPort(address.getPort());
                set("--amqp-port", Integer.toString(address.getPort()));
                httpAddress = HTTP.matcher(line)
                        .results()
                        .map(MatchResult::group)
                        .findFirst()
                        .orElseThrow();
                // JVM options such as -Xlog:gc write here, and a full pipe would halt the broker.
                new Thread(() -> output.lines().forEach(System.out::println)).start();
                return;
            }
            System.out.println(line);
        }
        throw new IOException("the broker ended before it was ready");
    }

    public URI uri() {
        return URI.create("amqp://" + clients.getHost() + ":" + clients.getPort());
    }

    public String httpAddress() {
        return httpAddress;
    }

    public ProcessGauges gauges() {
        return new ProcessGauges(requireNonNull(process, "not started").toHandle());
    }

    public Path dataFolder() {
        return data.path();
    }

    public boolean isRunning() {
        Process running = process;
        return running != null && running.isAlive();
    }

    /** Waits for the process to end. */
    public int exitStatus() {
        return requireNonNull(process, "not started").onExit().join().exitValue();
    }

    /** Returns a copy of the connection factory, which the caller may change. */
    public ConnectionFactory newFactory(String virtualHost) {
        ConnectionFactory factory = clients.clone();
        factory.setVirtualHost(virtualHost);
        return factory;
    }

    /** Opens a channel on a new connection. */
    public Channel newChannel() throws IOException, TimeoutException {
        return clients.newConnection().createChannel();
    }

    /** Opens a channel on a connection of its own, and makes sure that the durable queue exists. */
    public Channel channelTo(String queue) throws IOException, TimeoutException {
        return channelTo(queue, Map.of());
    }

    public Channel channelTo(String queue, Map<String, Object> queueArguments) throws IOException, TimeoutException {
        Channel channel = newChannel();
        channel.queueDeclare(queue, true, false, false, queueArguments);
        return channel;
    }

    /** Sends SIGTERM, after which the broker writes a checkpoint. */
    public void stop() throws IOException {
        requireNonNull(process, "not started").toHandle().destroy();
        if (exitStatus() != 0) {
            throw new IOException("the broker stopped with status " + exitStatus());
        }
    }

    /** Like {@code kill -9}. */
    public void kill() {
        Process running = process;
        if (running != null) {
            // Through the handle, which leaves the output open until it has been read to its end.
            running.toHandle().destroyForcibly();
            running.onExit().join();
        }
    }

    /** Kills the broker, starts it again, and prints how long that took. */
    public void crashAndRestart() throws IOException {
        kill();
        System.out.printf("data folder: %,d MiB%n", dataMebibytes());
        Stopwatch restarting = new Stopwatch();
        start();
        System.out.printf("ready after kill -9: %.2f s%n", restarting.seconds());
    }

    public long dataMebibytes() {
        return data.sizeBytes() >> 20;
    }

    @Override
    public void close() throws IOException {
        kill();
        data.delete();
    }
}
