package dev.waypost.bus;

import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.store.history.MessageLists;
import dev.waypost.bus.internal.store.history.SearchCriteria;
import java.time.Instant;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Which messages to list. It is immutable: each condition returns a copy, and all must hold.
 *
 * <pre>{@code
 * monitor.search(Search.failed().group("billing").text("timeout"), 100);
 * }</pre>
 */
public final class Search {
    private final MessageLists.Kind list;
    private final BiConsumer<SearchCriteria, WireConvention> conditions;

    private Search(MessageLists.Kind list, BiConsumer<SearchCriteria, WireConvention> conditions) {
        this.list = list;
        this.conditions = conditions;
    }

    /** What is in the outbox, oldest first. */
    public static Search waiting() {
        return of(MessageLists.Kind.WAITING);
    }

    /** The waiting messages that were tried, and had no subscriber or no broker group, or were refused. */
    public static Search stuck() {
        return waiting().and(SearchCriteria::withError);
    }

    /** Dead letters, and messages that no subscriber came for, newest first. */
    public static Search failed() {
        return of(MessageLists.Kind.FAILED);
    }

    /** Newest first. */
    public static Search sent() {
        return of(MessageLists.Kind.SENT);
    }

    /** Newest first. */
    public static Search handled() {
        return of(MessageLists.Kind.HANDLED);
    }

    public Search id(String id) {
        return and(criteria -> criteria.id(id));
    }

    /** One topic, with no wildcard. */
    public Search topic(String topic) {
        ArgumentChecks.literal("topic", topic);
        return new Search(
                list, conditions.andThen((criteria, convention) -> criteria.topic(convention.routingKey(topic))));
    }

    public Search group(String group) {
        return and(criteria -> criteria.group(group));
    }

    public Search key(String key) {
        return and(criteria -> criteria.key(key));
    }

    /** Matches the whole key, or a part of the id, the topic, the group or the error in any letter case. */
    public Search text(String text) {
        return and(criteria -> criteria.text(text));
    }

    /** By {@link Monitor.Entry#time()}, this time included. */
    public Search from(Instant time) {
        return and(criteria -> criteria.from(time));
    }

    public Search before(Instant time) {
        return and(criteria -> criteria.before(time));
    }

    SearchCriteria criteria(WireConvention convention) {
        var criteria = new SearchCriteria(list);
        conditions.accept(criteria, convention);
        return criteria;
    }

    private static Search of(MessageLists.Kind list) {
        return new Search(list, (criteria, convention) -> {});
    }

    private Search and(Consumer<SearchCriteria> condition) {
        return new Search(list, conditions.andThen((criteria, convention) -> condition.accept(criteria)));
    }
}
