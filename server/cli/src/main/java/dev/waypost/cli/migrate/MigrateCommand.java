package dev.waypost.cli.migrate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.api.Api;
import dev.waypost.cli.terminal.DryRun;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Json;
import dev.waypost.cli.terminal.Progress;
import dev.waypost.cli.terminal.Subcommand;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.TextFile;
import dev.waypost.cli.terminal.Words;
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

/** {@code waypost migrate}. */
@Command(
        description = {
            "Moves queued messages to the queues of the same names on another broker, from RabbitMQ or back to it.",
            "Each is acked at the source only once the target has confirmed it."
        })
public final class MigrateCommand extends Subcommand {
    private static final Duration REST = Duration.ofSeconds(1);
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
    private List<String> waitingRooms = new ArrayList<>();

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

    public MigrateCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public void run() {
        if (window < 1 || window > MAX_WINDOW) {
            throw Failure.usage("--window must be 1 to " + Words.number(MAX_WINDOW));
        }
        List<String> queues = queues();
        var origin = Side.Address.of("--from", from, fromPasswordFile, caFile, terminal);
        var destination = Side.Address.of("--to", to, toPasswordFile, caFile, terminal);
        Api api = fromApi == null ? null : origin.account().api("--from-api", fromApi);
        try (var stop = new GentleStop();
                var source = new Side("source", origin, terminal);
                var target = new Side("target", destination, terminal);
                var entrances = new Entrances(target)) {
            queues.forEach(queue -> check(queue, source, target));
            var following = new Following(
                    source, waitingRooms, api, origin.vhost(), Instant.now().plus(follow));
            following.awaited().ifPresent(awaited -> terminal.note("Still to wait for: " + awaited + "."));
            entrances.checkIsNot(source);
            queues.forEach(entrances::prepare);
            if (dryRun.isOn()) {
                report(queues, new Rehearsal(source, target, entrances, terminal, stop::isAsked)::check);
            } else {
                move(queues, following, new Target(target, entrances), stop);
                entrances
                        .lasting()
                        .forEach(exchange -> terminal.note(
                                "Some messages now name the exchange '%s', which leads to their queue. Delete it once they are consumed."
                                        .formatted(exchange)));
            }
        }
    }

    private List<String> queues() {
        var queues = new LinkedHashSet<>(named);
        if (queuesFile != null) {
            Failure.reading("--queues-file", queuesFile, TextFile::read)
                    .lines()
                    .filter(line -> !line.isBlank())
                    .forEach(queues::add);
        }
        waitingRooms.forEach(queues::remove);
        if (queues.isEmpty()) {
            throw Failure.usage("name the queues to move, or give --queues-file");
        }
        for (String name : Stream.concat(queues.stream(), waitingRooms.stream()).toList()) {
            if (name.isEmpty() || name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
                throw Failure.usage("a queue's name has 1 to %d bytes, unlike '%s'"
                        .formatted(MAX_NAME_BYTES, Words.clipped(name, 40)));
            }
        }
        return List.copyOf(queues);
    }

    /** Refuses a queue with consumers: their unacked messages are not counted, and could be requeued after the run. */
    private static void check(String queue, Side source, Side target) {
        int consumers = source.queue(queue).getConsumerCount();
        if (consumers > 0) {
            throw Failure.of("queue '%s' has %s at the source; stop them first"
                    .formatted(queue, Words.count(consumers, "consumer")));
        }
        target.queue(queue);
    }

    private void move(List<String> queues, Following following, Target target, GentleStop stop) {
        Carrier carrier;
        try (Progress progress = terminal.progress()) {
            carrier = new Carrier(following.source(), target, window, progress, stop::isAsked);
            int needed = following.quietRoundsNeeded();
            for (int quietRounds = 0; quietRounds < needed && !stop.isAsked(); ) {
                Optional<String> awaited = following.awaited();
                boolean found = false;
                for (String queue : queues) {
                    found |= !stop.isAsked() && carrier.takeTurn(queue);
                }
                quietRounds = found || awaited.isPresent() ? 0 : quietRounds + 1;
                if (!found && quietRounds < needed) {
                    awaited.ifPresent(what -> progress.update(() -> "Waiting for " + what));
                    stop.rest(REST);
                }
            }
        }
        report(queues, carrier::moved);
        if (stop.isAsked()) {
            terminal.note("Stopped before the end. Run it again to go on.");
        }
    }

    private void report(List<String> queues, ToLongFunction<String> messages) {
        ObjectNode counts = Json.object();
        queues.forEach(queue -> counts.put(queue, messages.applyAsLong(queue)));
        answer(
                Json.object().put("dry_run", dryRun.isOn()).set("queues", counts),
                () -> queues.forEach(queue -> terminal.say("%s %s of queue '%s'."
                        .formatted(
                                dryRun.verb("move", "Moved"),
                                Words.count(counts.path(queue).asLong(), "message"),
                                queue))));
    }
}
