package dev.waypost.engine.lockstep;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import java.util.List;

/** The queues of a run. Each combines features that could get in each other's way. */
enum LockstepQueue {
    /** Back-off, a limit, a short consumer timeout and priorities. Its dead letters go to {@link #RETRYING_DEAD}. */
    RETRYING,
    /** A limit without back-off, at which a dead letter keeps its key. */
    BLOCKING,
    /** De-duplication, with back-off and a limit. */
    UNIQUE,
    /** A time to live of its own, and back-off after some kinds of failure only. */
    EXPIRING,
    THROTTLED,
    RETRYING_DEAD,
    /** Has a de-duplication window, which dead letters must pass. */
    DEAD;

    static final String FANOUT = "amq.fanout";
    static final List<LockstepQueue> ALL = List.of(values());
    static final List<LockstepQueue> PUBLIC =
            ALL.stream().filter(kind -> !kind.holdsDeadLetters()).toList();
    static final List<String> TAGS = List.of("eu", "paid", "large");

    // Durations end in 5 and the clock in 0, so that no result depends on a single millisecond.
    static final long TTL_MILLIS = 3005;
    static final long WINDOW_MILLIS = 2505;
    private static final long MIN_BACK_OFF_MILLIS = 105;
    private static final long MAX_BACK_OFF_MILLIS = 805;
    private static final int MULTIPLIER = 3;

    String queueName() {
        return this == RETRYING_DEAD ? RETRYING.name() + ".dead" : name();
    }

    boolean holdsDeadLetters() {
        return this == DEAD || this == RETRYING_DEAD;
    }

    boolean hasDeadLetterExchange() {
        return this != RETRYING && !holdsDeadLetters();
    }

    boolean hasLimit() {
        return this == RETRYING || this == BLOCKING || this == UNIQUE;
    }

    int limit() {
        return this == RETRYING ? 3 : 2;
    }

    boolean countsFailures() {
        return hasLimit() || this == EXPIRING;
    }

    long timeoutMillis() {
        return this == RETRYING || this == BLOCKING ? 2005 : 60_005;
    }

    long backOffMillis(int failures, DeliveryFailure failure) {
        return switch (this) {
            case RETRYING ->
                Math.min(MAX_BACK_OFF_MILLIS, MIN_BACK_OFF_MILLIS * (long) Math.pow(MULTIPLIER, failures - 1));
            case UNIQUE -> MIN_BACK_OFF_MILLIS;
            case EXPIRING ->
                failure == DeliveryFailure.REJECT || failure == DeliveryFailure.LOST ? MAX_BACK_OFF_MILLIS : 0;
            default -> 0;
        };
    }

    /** Whether its binding to {@link #FANOUT} lets a message with these tags through. */
    boolean accepts(List<String> tags) {
        return switch (this) {
            case BLOCKING -> tags.contains("eu") && tags.contains("paid");
            case THROTTLED -> tags.contains("large");
            case EXPIRING -> tags.contains("eu") || tags.contains("large");
            default -> true;
        };
    }

    Binding binding() {
        FieldTable none = FieldTable.EMPTY;
        FieldTable filter = switch (this) {
            case BLOCKING -> none.with("x-tags", "eu,paid").with("x-tags-match", "all");
            case THROTTLED -> none.with("x-tags", "large");
            case EXPIRING -> none.with("x-tags", FieldValue.of(List.of(FieldValue.of("eu"), FieldValue.of("large"))));
            default -> none;
        };
        return new Binding(FANOUT, BindingDestination.queue(queueName()), "", filter);
    }

    QueueDeclaration declaration(RateLimitChecker rate) {
        FieldTable none = FieldTable.EMPTY;
        FieldTable arguments = switch (this) {
            case RETRYING ->
                none.with("x-delayed-retry-min", FieldValue.of(MIN_BACK_OFF_MILLIS))
                        .with("x-delayed-retry-max", FieldValue.of(MAX_BACK_OFF_MILLIS))
                        .with("x-delayed-retry-multiplier", FieldValue.of(MULTIPLIER))
                        .with("x-max-priority", FieldValue.of(2));
            case BLOCKING -> none.with("x-order-on-dead", "block");
            case UNIQUE ->
                none.with("x-dedup-window", FieldValue.of(WINDOW_MILLIS))
                        .with("x-delayed-retry-min", FieldValue.of(MIN_BACK_OFF_MILLIS));
            case EXPIRING ->
                none.with("x-message-ttl", FieldValue.of(TTL_MILLIS))
                        .with("x-delayed-retry-min", FieldValue.of(MAX_BACK_OFF_MILLIS))
                        .with("x-delayed-retry-type", "failed")
                        .with("x-max-priority", FieldValue.of(2));
            case THROTTLED -> rate.arguments();
            case RETRYING_DEAD -> none;
            case DEAD -> none.with("x-dedup-window", FieldValue.of(WINDOW_MILLIS));
        };
        arguments = arguments
                .with("x-consumer-timeout", FieldValue.of(timeoutMillis()))
                .with("x-timeout-action", "cancel");
        if (hasLimit()) {
            arguments = arguments.with("x-delivery-limit", FieldValue.of(limit()));
        }
        if (hasDeadLetterExchange()) {
            arguments =
                    arguments.with("x-dead-letter-exchange", "").with("x-dead-letter-routing-key", DEAD.queueName());
        }
        return new QueueDeclaration(queueName(), true, false, false, arguments);
    }
}
