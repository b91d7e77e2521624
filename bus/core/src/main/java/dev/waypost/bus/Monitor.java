package dev.waypost.bus;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the bus is doing, for a page, a health check or metrics. The lists come from the database, so they cover every
 * instance, and are empty without one. A limit is 1 to 1,000.
 */
public interface Monitor {
    /**
     * With several broker groups: one that takes this instance's unkeyed messages, or else the reason why none does.
     */
    BrokerState broker();

    List<BrokerGroupState> brokerGroups();

    /** This instance's subscriptions. */
    List<SubscriptionState> subscriptions();

    /**
     * Starts no more of these handlers in this instance, and gives their waiting messages back to the broker.
     *
     * @param name a subscription's name, or a group's for all of its subscriptions
     * @throws IllegalArgumentException if there is neither
     */
    void pause(String name);

    void resume(String name);

    /** The bindings whose messages pile up, since no running instance has handled them for ten seconds. */
    List<Binding> unhandledBindings();

    Backlog backlog();

    List<Entry> search(Search search, int limit);

    /** What is in the outbox, oldest first. */
    default List<Entry> waiting(int limit) {
        return search(Search.waiting(), limit);
    }

    /** Dead letters, and messages that no subscriber came for, newest first. */
    default List<Entry> failed(int limit) {
        return search(Search.failed(), limit);
    }

    /** Newest first. */
    default List<Entry> sent(int limit) {
        return search(Search.sent(), limit);
    }

    /** Newest first. */
    default List<Entry> handled(int limit) {
        return search(Search.handled(), limit);
    }

    /**
     * Retries one message. A waiting message is offered to the broker now, a dead letter goes back to its group with
     * new attempts, and a message that no subscriber came for is published again.
     *
     * @param ref an {@link Entry#ref()}
     * @return false if no such message is waiting or failed
     */
    default boolean retry(String ref) {
        return retryAll(List.of(ref)) == 1;
    }

    /** Retries up to 1,000 messages, in the order in which they failed. Returns how many of them were found. */
    int retryAll(Collection<String> refs);

    /** Drops a waiting or failed message for good, and releases its key. Returns false if there is no such message. */
    default boolean discard(String ref) {
        return discardAll(List.of(ref)) == 1;
    }

    int discardAll(Collection<String> refs);

    /** From now on, tells the listener what becomes of each message. It runs on the bus's threads. */
    void listen(Consumer<Event> listener);

    /** The address has no credentials, and the product is null until the first connection. */
    record BrokerState(
            boolean connected,
            String address,
            @Nullable String product,
            @Nullable String problem) {}

    /**
     * The missing queues belong to subscribers that are bound on other broker groups but not on this one, which
     * therefore gets no messages of their topics. They are known only while the broker has no problem.
     */
    record BrokerGroupState(
            String name, String zone, boolean draining, BrokerState broker, List<String> missingQueues) {}

    /** The problem, if any, says why the subscription is not consuming. */
    record SubscriptionState(
            String name,
            String group,
            String queue,
            List<String> topics,
            List<String> tags,
            boolean broadcast,
            int concurrency,
            AckMode ackMode,
            boolean consuming,
            boolean paused,
            int running,
            @Nullable String problem) {}

    /**
     * How many messages wait and have failed.
     *
     * @param stuck the waiting messages that were tried, and had no subscriber or no broker group, or were refused
     * @param heldKeys the failed messages that their keys' later messages wait for
     */
    record Backlog(long waiting, long stuck, Duration oldest, long failed, long heldKeys) {}

    /**
     * A message in one of the lists.
     *
     * @param payload the first 64 KiB of the body, read as UTF-8; empty if it was not
     *     {@linkplain BusBuilder#historyPayloads recorded}
     * @param attempts for a waiting message, how often it was offered to the broker
     * @param error why it waits or failed
     * @param holdsKey whether later messages of its key wait until this failed one is retried or discarded
     */
    record Entry(
            String ref,
            String id,
            String topic,
            @Nullable String group,
            @Nullable String key,
            Map<String, String> headers,
            String payload,
            int payloadBytes,
            Instant time,
            int attempts,
            @Nullable String error,
            boolean holdsKey) {}
}
