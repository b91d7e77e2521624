package dev.waypost.cli.migrate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.ApiClient;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.DryRun;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.ProgressLine;
import dev.waypost.cli.terminal.Subcommand;
import dev.waypost.cli.terminal.TextFile;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Moves queued messages to the queues of the same names on another broker, from RabbitMQ or back to it.",
            "Each is acked at the source only once the target has confirmed it."
        })
public final class MigrateCommand extends Subcommand {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
    private static final int MAX_WINDOW = 10_000;
    private static final int MAX_NAME_BYTES = 255;

    @Parameters(paramLabel = "QUEUE")
    private List<String> named = new ArrayList<>();

    @Option(
            names = "--from",
            paramLabel = "URI",
            required = true,
            order = 1,
            description = "The source: amqp[s]://[USER@]HOST[:PORT][/VHOST]")
    private String from = "";

    @Option(names = "--to", paramLabel = "URI", required = true, order = 2, description = "The target, likewise.")
    private String to = "";

    @Option(names = "--queues-file", paramLabel = "FILE", order = 3, description = "More queues, one on each line.")
    private @Nullable String queuesFile;

    @Option(
            names = "--wait-for",
            paramLabel = "QUEUE",
            order = 4,
            description =
                    "Leave this queue's messages to expire into the others, and go on until it is empty. Can be repeated.")
    private List<String> waitQueues = new ArrayList<>();

    @Option(
            names = "--from-api",
            paramLabel = "URL",
            order = 5,
            description = "The source's management API. Go on until it counts no delayed message.")
    private @Nullable String fromApi;

    @Option(
            names = "--follow",
            paramLabel = "TIME",
            order = 6,
            description = "Go on for at least this long, such as 30m.")
    private Duration follow = Duration.ZERO;

    @Option(names = "--window", paramLabel = "N", order = 7, description = "Messages in memory at once. Default: 500")
    private int window = 500;

    @Option(
            names = "--from-password-file",
            paramLabel = "FILE",
            order = 100,
            description = "A file that holds the password at the source.")
    private @Nullable String fromPasswordFile;

    @Option(
            names = "--to-password-file",
            paramLabel = "FILE",
            order = 101,
            description = "A file that holds the password at the target.")
    private @Nullable String toPasswordFile;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            order = 102,
            description = "For amqps and https: the authorities to trust, in PEM.")
    private @Nullable String caFile;

    @Mixin
    private DryRun dryRun = new DryRun();

    @Override
    public void run() {
        if (window < 1 || window > MAX_WINDOW) {
            throw CommandFailure.usage("--window must be 1 to " + DisplayFormat.number(MAX_WINDOW));
        }
        List<String> queues = queues();
        var sourceAddress = MigrationEndpoint.Address.of("--from", from, fromPasswordFile, caFile, terminal);
        var targetAddress = MigrationEndpoint.Address.of("--to", to, toPasswordFile, caFile, terminal);
        ApiClient api = fromApi == null ? null : sourceAddress.credentials().api("--from-api", fromApi);
        try (var stop = new GracefulStop();
                var source = new MigrationEndpoint("source", sourceAddress, terminal);
                var target = new MigrationEndpoint("target", targetAddress, terminal);
                var exchanges = new EntryExchanges(target)) {
            queues.forEach(queue -> check(queue, source, target));
            Instant until = Instant.now().plus(follow);
            var notYetDue = new NotYetDueMessages(source, waitQueues, api, sourceAddress.vhost(), until);
            notYetDue.awaited().ifPresent(awaited -> terminal.printNote("Still to wait for: " + awaited + "."));
            exchanges.checkDiffersFrom(source);
            queues.forEach(exchanges::prepare);
            if (dryRun.isOn()) {
                report(queues, new MigrationDryRun(source, target, exchanges, terminal, stop::isRequested)::check);
            } else {
                move(queues, notYetDue, new TargetPublisher(target, exchanges), stop);
                for (String exchange : exchanges.permanent()) {
                    terminal.printNote("Some messages now name the exchange '" + exchange
                            + "', which leads to their queue. Delete it once they are consumed.");
                }
            }
        }
    }

    private List<String> queues() {
        var queues = new LinkedHashSet<>(named);
        if (queuesFile != null) {
            CommandFailure.reading("--queues-file", queuesFile, TextFile::read)
                    .lines()
                    .filter(line -> !line.isBlank())
                    .forEach(queues::add);
        }
        waitQueues.forEach(queues::remove);
        if (queues.isEmpty()) {
            throw CommandFailure.usage("name the queues to move, or give --queues-file");
        }
        for (String name : Stream.concat(queues.stream(), waitQueues.stream()).toList()) {
            if (name.isEmpty() || name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
                throw CommandFailure.usage("a queue's name has 1 to %d bytes, unlike '%s'"
                        .formatted(MAX_NAME_BYTES, DisplayFormat.clipped(name, 40)));
            }
        }
        return List.copyOf(queues);
    }

    /** Refuses a queue with consumers: their unacked messages are not counted, and could be requeued after the run. */
    private static void check(String queue, MigrationEndpoint source, MigrationEndpoint target) {
        int consumers = source.queue(queue).getConsumerCount();
        if (consumers > 0) {
            throw CommandFailure.of("queue '%s' has %s at the source; stop them first"
                    .formatted(queue, DisplayFormat.count(consumers, "consumer")));
        }
        target.queue(queue);
    }

    private void move(List<String> queues, NotYetDueMessages notYetDue, TargetPublisher target, GracefulStop stop) {
        MessageMover mover;
        try (ProgressLine progress = terminal.progress()) {
            mover = new MessageMover(notYetDue.source(), target, window, progress, stop::isRequested);
            int needed = notYetDue.quietRoundsNeeded();
            for (int quietRounds = 0; quietRounds < needed && !stop.isRequested(); ) {
                Optional<String> awaited = notYetDue.awaited();
                boolean found = false;
                for (String queue : queues) {
                    found |= !stop.isRequested() && mover.moveBacklog(queue);
                }
                quietRounds = found || awaited.isPresent() ? 0 : quietRounds + 1;
                if (!found && quietRounds < needed) {
                    awaited.ifPresent(what -> progress.update(() -> "Waiting for " + what));
                    stop.sleep(POLL_INTERVAL);
                }
            }
        }
        report(queues, mover::moved);
        if (stop.isRequested()) {
            terminal.printNote("Stopped before the end. Run it again to go on.");
        }
    }

    private void report(List<String> queues, ToLongFunction<String> messages) {
        ObjectNode counts = JsonTrees.object();
        queues.forEach(queue -> counts.put(queue, messages.applyAsLong(queue)));
        printResult(
                JsonTrees.object().put("dry_run", dryRun.isOn()).set("queues", counts),
                () -> queues.forEach(queue -> terminal.printLine("%s %s of queue '%s'."
                        .formatted(
                                dryRun.verb("move", "Moved"),
                                DisplayFormat.count(counts.path(queue).asLong(), "message"),
                                queue))));
    }
}
