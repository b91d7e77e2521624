package dev.waypost.bus;

/** What plain RabbitMQ cannot do. */
public enum Feature {
    ORDER_BY_KEY("Order by key"),
    TAG_FILTER("A tag filter"),
    RATE_LIMIT("A rate limit"),
    TWO_PHASE_PUBLISH("Two-phase publish");

    private final String title;

    Feature(String title) {
        this.title = title;
    }

    String title() {
        return title;
    }
}
