package dev.waypost.cli.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.ApiClient;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.VirtualHostCommand;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.ProgressLine;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Publishes a persistent message, and waits until it is on disk.")
public final class PublishCommand extends VirtualHostCommand {
    private static final int MAX_INPUT_BYTES = 512 << 20;

    @Parameters(index = "0", paramLabel = "ROUTING_KEY", description = "Without --exchange, the name of a queue.")
    private String routingKey = "";

    @Parameters(index = "1", paramLabel = "BODY", arity = "0..1", description = "Default: standard input")
    private @Nullable String body;

    @Option(names = "--lines", order = 1, description = "Publish each line of standard input that is not empty.")
    private boolean lines;

    @Option(names = "--exchange", paramLabel = "NAME", order = 2, description = "The exchange to publish to.")
    private @Nullable String exchange;

    @Option(names = "--id", paramLabel = "ID", order = 3, description = "The message_id.")
    private @Nullable String id;

    @Option(names = "--correlation", paramLabel = "ID", order = 4, description = "The correlation_id.")
    private @Nullable String correlation;

    @Option(names = "--key", paramLabel = "KEY", order = 5, description = "The order key.")
    private @Nullable String key;

    @Option(names = "--delay", paramLabel = "TIME", order = 6, description = "Deliver it later, such as in 10s or 2h.")
    private @Nullable Duration delay;

    @Option(names = "--ttl", paramLabel = "TIME", order = 7, description = "Let it expire after this long in a queue.")
    private @Nullable Duration ttl;

    @Option(names = "--priority", paramLabel = "N", order = 8, description = "Higher goes first.")
    private @Nullable Integer priority;

    @Option(names = "--header", paramLabel = "NAME=TEXT", order = 9, description = "Repeatable.")
    private Map<String, String> headers = new LinkedHashMap<>();

    @Option(
            names = "--content-type",
            paramLabel = "TYPE",
            order = 10,
            description = "Default: text/plain for BODY and --lines, else application/octet-stream")
    private @Nullable String contentType;

    @Override
    public void run() {
        if (lines && (body != null || id != null)) {
            throw CommandFailure.usage("--lines publishes many messages, so it takes neither a BODY nor an --id");
        }
        if (contentType != null && !contentType.matches("[ -~]+")) {
            throw CommandFailure.usage("--content-type must be like application/json");
        }
        String type = Objects.requireNonNullElse(
                contentType, lines || body != null ? "text/plain" : "application/octet-stream");
        ApiClient api = api();
        ApiRoute route = route();
        AtomicLong duplicates = new AtomicLong();
        Consumer<byte[]> publish = bytes -> {
            if (api.post(route, Map.of("Content-Type", type), bytes)
                    .path("duplicate")
                    .asBoolean()) {
                duplicates.incrementAndGet();
            }
        };
        if (body == null && terminal.console() != null) {
            terminal.printNote("Reading standard input, up to Ctrl-D.");
        }
        try {
            long count = (lines ? publishLines(publish) : publishOne(publish)) - duplicates.get();
            ObjectNode result = JsonTrees.object().put("published", count);
            String dropped = "";
            if (duplicates.get() > 0) {
                result.put("duplicates", duplicates.get());
                dropped = "; dropped " + DisplayFormat.count(duplicates.get(), "duplicate");
            }
            printResult(result, "Published " + DisplayFormat.count(count, "message") + dropped + ".");
        } catch (IOException failed) {
            throw CommandFailure.of("cannot read standard input", failed);
        }
    }

    private ApiRoute route() {
        ObjectNode table = JsonTrees.object();
        headers.forEach(table::put);
        if (key != null) {
            table.put("x-order-key", key);
        }
        if (delay != null) {
            table.put("x-deliver-in", delay.toMillis());
        }
        return ApiRoute.of("gateway/{}/publish", vhost)
                .with("exchange", exchange)
                .with("routing_key", routingKey)
                .with("message_id", id)
                .with("correlation_id", correlation)
                .with("expiration", ttl == null ? null : ttl.toMillis())
                .with("priority", priority)
                .with("headers", table.isEmpty() ? null : JsonTrees.text(table));
    }

    private long publishOne(Consumer<byte[]> publish) throws IOException {
        byte[] bytes = body == null ? terminal.in().readNBytes(MAX_INPUT_BYTES + 1) : body.getBytes(UTF_8);
        if (bytes.length > MAX_INPUT_BYTES) {
            throw CommandFailure.of("standard input has more than " + DisplayFormat.size(MAX_INPUT_BYTES)
                    + ", too much for one message");
        }
        publish.accept(bytes);
        return 1;
    }

    /** Lines are read as Latin-1, which gives every byte back unchanged. */
    private long publishLines(Consumer<byte[]> publish) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(terminal.in(), StandardCharsets.ISO_8859_1));
        long count = 0;
        long number = 1;
        try (ProgressLine progress = terminal.progress()) {
            for (String line = in.readLine(); line != null; line = in.readLine(), number++) {
                // The first line may begin with UTF-8's byte order mark.
                String content = number == 1 ? line.replaceFirst("^\u00EF\u00BB\u00BF", "") : line;
                if (!content.isEmpty()) {
                    publish.accept(content.getBytes(StandardCharsets.ISO_8859_1));
                    long published = ++count;
                    progress.update(() -> "Published " + DisplayFormat.count(published, "message") + " so far");
                }
            }
            return count;
        } catch (CommandFailure failed) {
            throw new CommandFailure(
                    failed.status(),
                    "line %d, after %s: %s"
                            .formatted(number, DisplayFormat.count(count, "published message"), failed.getMessage()));
        }
    }
}
