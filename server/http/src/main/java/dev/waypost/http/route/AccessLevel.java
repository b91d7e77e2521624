package dev.waypost.http.route;

import java.util.Collections;
import java.util.List;

/** Who may call a route. The tags are RabbitMQ's. */
public enum AccessLevel {
    /** No login. */
    ANYONE,
    /** Any user, with or without tags. */
    USER,
    MANAGEMENT("management", "policymaker", "monitoring", "administrator"),
    POLICYMAKER("policymaker", "administrator"),
    MONITORING("monitoring", "administrator"),
    ADMINISTRATOR("administrator");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> tags;

    AccessLevel(String... tags) {
        this.tags = List.of(tags);
    }

    /** Any one of these tags is enough. */
    public List<String> tags() {
        return tags;
    }

    public boolean allows(List<String> userTags) {
        return tags.isEmpty() || !Collections.disjoint(tags, userTags);
    }
}
