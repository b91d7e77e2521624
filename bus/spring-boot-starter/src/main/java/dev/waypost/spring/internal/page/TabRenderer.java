package dev.waypost.spring.internal.page;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.Monitor;
import dev.waypost.bus.Monitor.Entry;
import dev.waypost.bus.Monitor.SubscriptionState;
import dev.waypost.bus.Search;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.Function;

/** Renders one tab's list, searched for the text if there is one. The hidden fields go into each of its forms. */
record TabRenderer(Monitor monitor, Tab tab, String text, Html hiddenFields) {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final int PREVIEW_LENGTH = 200;

    /** The limit for all of a list's payloads together, since the page is built in the application's heap. */
    private static final int PAYLOADS_LENGTH = 1 << 20;

    Html render(int limit, boolean offerMore) {
        return switch (tab) {
            case SUBSCRIPTIONS ->
                Html.of(
                        "{}{}",
                        table(
                                List.of(
                                        "Handler", "Topics", "Group", "Queue", "Tags", "Ack", "Running", "State",
                                        "Action"),
                                monitor.subscriptions(),
                                this::subscription),
                        unhandledBindings());
            case BROKERS ->
                table(
                        List.of("Broker group", "Zone", "Address", "State"),
                        monitor.brokerGroups(),
                        TabRenderer::brokerGroup);
            case WAITING -> messages(Search.waiting(), limit, offerMore);
            case FAILED -> messages(Search.failed(), limit, offerMore);
            case SENT -> messages(Search.sent(), limit, offerMore);
            case HANDLED -> messages(Search.handled(), limit, offerMore);
        };
    }

    static Html hidden(String name, String value) {
        return Html.of("<input type='hidden' name='{}' value='{}'>", name, value);
    }

    private Html unhandledBindings() {
        var bindings = monitor.unhandledBindings();
        return Html.of(
                        "<h2>No running instance handles these</h2><p>Their messages wait in the group's queue. Start an"
                                + " instance that handles them, or remove them with <code>waypost.bus.unbind</code>.</p><ul>{}</ul>",
                        Html.each(bindings, binding -> Html.of("<li class='bad'>{}", binding)))
                .onlyIf(!bindings.isEmpty());
    }

    private static Html state(SubscriptionState it) {
        if (it.problem() != null) {
            return Html.of("<b class='bad'>Not consuming</b><small>{}</small>", it.problem());
        }
        return it.paused()
                ? Html.of("<b>Paused</b><small>in this instance</small>")
                : Html.of("<b class='good'>Consuming</b>");
    }

    private Html subscription(SubscriptionState it) {
        return Html.of(
                "<tr><th scope='row'>{}<td>{}<td>{}{}<td>{}<td>{}<td>{}<td>{} of {}<td>{}<td>{}",
                it.name(),
                String.join(", ", it.topics()),
                it.group(),
                Html.of("<small>broadcast</small>").onlyIf(it.broadcast()),
                it.queue(),
                String.join(", ", it.tags()),
                it.ackMode().name().toLowerCase(Locale.ROOT),
                it.running(),
                it.concurrency(),
                state(it),
                form(Html.of(
                        "{}<button>{}</button>",
                        hidden(it.paused() ? "resume" : "pause", it.name()),
                        it.paused() ? "Resume" : "Pause")));
    }

    private static Html brokerGroup(Monitor.BrokerGroupState it) {
        return Html.of(
                "<tr><th scope='row'>{}{}<td>{}<td>{}<td>{}{}",
                it.name(),
                Html.of("<small>draining</small>").onlyIf(it.draining()),
                it.zone(),
                it.broker().address(),
                it.broker().connected()
                        ? Html.of(
                                "<b class='good'>Connected</b><small>{}</small>",
                                requireNonNullElse(it.broker().problem(), ""))
                        : Html.of(
                                "<b class='bad'>Down</b><small>{}</small>",
                                it.broker().problem()),
                Html.of(
                                "<small>Gets no messages for {}, not bound here yet</small>",
                                String.join(", ", it.missingQueues()))
                        .onlyIf(!it.missingQueues().isEmpty()));
    }

    private Html messages(Search all, int limit, boolean offerMore) {
        var entries = monitor.search(text.isEmpty() ? all : all.text(text), limit);
        var columns = new ArrayList<>(List.of("Time (UTC)", "Topic", "Message"));
        if (tab.offersRetry()) {
            columns.add("Action");
        }
        var more =
                Html.of(" <a href='{}&amp;more'>Show more</a>", tab.link(text)).onlyIf(offerMore);
        return Html.of(
                "<div class='tools'>{}{}</div>{}{}",
                searchForm(),
                actions(entries, " these " + entries.size()).onlyIf(tab.offersRetry() && entries.size() > 1),
                table(columns, entries, entry -> message(entry, PAYLOADS_LENGTH / entries.size())),
                Html.of("<p>These are the {} {}.{}</p>", tab == Tab.WAITING ? "oldest" : "newest", limit, more)
                        .onlyIf(entries.size() == limit));
    }

    private Html message(Entry entry, int maxLength) {
        return Html.of(
                "<tr><td><time>{}</time><td>{}{}{}<td class='message'>{}{}{}",
                TIME.format(entry.time()),
                entry.topic(),
                Html.of("<small>group {}</small>", entry.group()).onlyIf(entry.group() != null),
                Html.of(
                                "<small>key {}{}</small>",
                                entry.key(),
                                Html.of(", <b class='bad'>held</b>").onlyIf(entry.holdsKey()))
                        .onlyIf(entry.key() != null),
                details(entry, maxLength),
                Html.of(
                                "<p class='bad error'>{}{}</p>",
                                entry.error(),
                                Html.of(" (tries: {})", entry.attempts()).onlyIf(entry.attempts() > 0))
                        .onlyIf(entry.error() != null),
                Html.of("<td>{}", actions(List.of(entry), "")).onlyIf(tab.offersRetry()));
    }

    private static Html details(Entry entry, int maxLength) {
        String payload = truncate(entry.payload(), maxLength);
        boolean recorded = !payload.isEmpty() || entry.payloadBytes() == 0;
        var headers = Html.each(
                new TreeMap<>(entry.headers()).entrySet(),
                header -> Html.of("<dt>{}<dd>{}", header.getKey(), header.getValue()));
        return Html.of(
                "<details><summary><code>{}</code></summary><dl><dt>Id<dd>{}<dt>Size<dd>{} bytes{}{}</dl>{}</details>",
                payload.isEmpty() ? entry.id() : truncate(payload, PREVIEW_LENGTH),
                entry.id(),
                entry.payloadBytes(),
                Html.of(", of which the start is shown")
                        .onlyIf(recorded && (entry.payload().length() > maxLength || entry.payloadBytes() > 64 << 10)),
                headers,
                recorded
                        ? Html.of("<pre>{}</pre>", payload)
                        : Html.of("<small>The payload is not kept in the database.</small>"));
    }

    private static String truncate(String text, int length) {
        return text.substring(0, Math.min(text.length(), length));
    }

    private Html searchForm() {
        return Html.of(
                "<form role='search'>{}<input type='search' name='q' value='{}' aria-label='Search'"
                        + " placeholder='Id, topic, group, key or error'> <button>Search</button></form>",
                hidden("list", tab.name().toLowerCase(Locale.ROOT)),
                text);
    }

    /** Discarding takes two clicks, since it cannot be undone. */
    private Html actions(List<Entry> entries, String which) {
        return form(Html.of(
                "{}<button>Retry{}</button><details><summary>Discard{}</summary><button class='bad' name='discard'>Discard for good</button></details>",
                Html.each(entries, entry -> hidden("ref", entry.ref())),
                which,
                which));
    }

    private Html form(Html content) {
        return Html.of("<form method='post' action='{}'>{}{}</form>", tab.link(text), hiddenFields, content);
    }

    private <T> Html table(List<String> columns, List<T> rows, Function<T, Html> row) {
        if (rows.isEmpty()) {
            return Html.of("<p class='empty'>{}</p>", text.isEmpty() ? tab.whenEmpty : "Nothing matches.");
        }
        return Html.of(
                "<div class='scroll'><table><thead><tr>{}<tbody>{}</table></div>",
                Html.each(columns, column -> Html.of("<th scope='col'>{}", column)),
                Html.each(rows, row));
    }
}
