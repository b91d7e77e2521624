package dev.waypost.cli.history;

import dev.waypost.cli.terminal.CommandFailure;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose messages from the history. All that are given must hold. */
final class FilterOptions {
    @Option(
            names = "--any",
            paramLabel = "ID",
            order = 9,
            description = "The message_id, the order key or the correlation_id.")
    private @Nullable String any;

    @Option(names = "--id", paramLabel = "ID", order = 10, description = "The message_id.")
    private @Nullable String id;

    @Option(names = "--key", paramLabel = "KEY", order = 11, description = "The order key.")
    private @Nullable String key;

    @Option(names = "--correlation", paramLabel = "ID", order = 12, description = "The correlation_id.")
    private @Nullable String correlation;

    @Option(
            names = "--transaction",
            paramLabel = "ID",
            order = 12,
            description = "The two-phase transaction it was prepared in.")
    private @Nullable String transaction;

    @Option(names = "--exchange", paramLabel = "NAME", order = 13, description = "The exchange it was published to.")
    private @Nullable String exchange;

    @Option(names = "--queue", paramLabel = "NAME", order = 14, description = "A queue that it entered.")
    private @Nullable String queue;

    @Option(
            names = "--state",
            paramLabel = "STATE",
            order = 15,
            completionCandidates = States.class,
            description = "One of: ${COMPLETION-CANDIDATES}.")
    private @Nullable String state;

    @Option(
            names = "--from",
            paramLabel = "WHEN",
            order = 16,
            description = "Published since: 2026-03-01T12:00Z, 2026-03-01, or 15m for that long ago.")
    private @Nullable Instant from;

    @Option(
            names = "--to",
            paramLabel = "WHEN",
            order = 17,
            description = "Published up to, with all of the second, minute or day named.")
    private @Nullable EndTime to;

    @Option(names = "--text", paramLabel = "TEXT", order = 18, description = "A text in the body.")
    private @Nullable String text;

    /** The options that were given, as the API's query parameters. */
    Map<String, String> parameters() {
        Map<String, String> parameters = new LinkedHashMap<>();
        BiConsumer<String, @Nullable Object> add = (name, value) -> {
            if (value != null) {
                parameters.put(name, checked(name, value.toString()));
            }
        };
        add.accept("q", any);
        add.accept("id", id);
        add.accept("key", key);
        add.accept("correlation", correlation);
        add.accept("transaction", transaction);
        add.accept("exchange", exchange);
        add.accept("queue", queue);
        add.accept("state", state == null ? null : state.toLowerCase(Locale.ROOT));
        add.accept("from", from);
        add.accept("to", to == null ? null : to.text());
        add.accept("text", text);
        return parameters;
    }

    /** The API ignores an empty parameter, so a script's unset variable would choose every message. */
    private static String checked(String name, String value) {
        if (value.isEmpty()) {
            throw CommandFailure.usage("--" + (name.equals("q") ? "any" : name) + " must not be empty");
        }
        return value;
    }

    static final class States implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return List.of(
                            "queued",
                            "unacked",
                            "retrying",
                            "blocked",
                            "delayed",
                            "prepared",
                            "undecided",
                            "acked",
                            "dead",
                            "expired",
                            "cancelled",
                            "rolled_back",
                            "unroutable",
                            "duplicate",
                            "refused",
                            "discarded")
                    .iterator();
        }
    }
}
