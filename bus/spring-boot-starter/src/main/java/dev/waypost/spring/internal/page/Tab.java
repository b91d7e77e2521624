package dev.waypost.spring.internal.page;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The page's lists. */
enum Tab {
    SUBSCRIPTIONS("Subscriptions", "This instance has no subscriptions."),
    BROKERS("Brokers", "There are no brokers."),
    WAITING("Waiting", "Nothing is waiting in the outbox."),
    FAILED("Failed", "Nothing has failed."),
    SENT("Recently sent", "No sent message is on record."),
    HANDLED("Recently handled", "No handled message is on record.");

    final String title;
    final String whenEmpty;

    Tab(String title, String whenEmpty) {
        this.title = title;
        this.whenEmpty = whenEmpty;
    }

    static Optional<Tab> named(String name) {
        return Stream.of(values())
                .filter(tab -> tab.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** Relative, so that it holds behind any proxy. */
    String link() {
        return "?list=" + name().toLowerCase(Locale.ROOT);
    }

    /** The same, with what is being searched for. */
    String link(String text) {
        return text.isEmpty() ? link() : link() + "&q=" + URLEncoder.encode(text, StandardCharsets.UTF_8);
    }

    boolean offersRetry() {
        return this == WAITING || this == FAILED;
    }
}
