package dev.waypost.spring;

import dev.waypost.bus.AckMode;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method a handler. It runs in a transaction, with which its inbox marker and whatever it publishes
 * commit.
 *
 * <pre>
 * &#64;Subscribe(topic = "employees.resigned", group = "sso")
 * public void revoke(Resigned event) { accounts.disable(event.account()); }
 * </pre>
 *
 * <p>The method takes the payload, a {@link dev.waypost.bus.Delivery}, both or neither. What it returns is the reply to
 * a request, or is published to the message's reply topic. Any text here may hold {@code ${placeholders}}, and times
 * are written as in properties: {@code 500ms}, {@code 7d}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Subscribe {
    /**
     * One or more. {@code *} stands for one word between dots, and {@code #} for any number. By default that of the
     * payload's {@link dev.waypost.bus.EventType}.
     */
    String[] topic() default {};

    /** Each group gets a copy, for which its instances compete. By default {@code spring.application.name}. */
    String group() default "";

    /** One of {@code waypost.buses}. By default the main bus. */
    String bus() default "";

    /** Every running instance of the group gets a copy. */
    boolean broadcast() default false;

    /** Only messages with at least one of these tags. */
    String[] anyTag() default {};

    /** Only messages with all of these tags. */
    String[] allTags() default {};

    /** How many handlers run at once in this instance. */
    String concurrency() default "1";

    /** How many unacked messages this instance holds; by default 8, or two batches, for each thread. */
    String prefetch() default "";

    /**
     * Makes it a {@linkplain dev.waypost.bus.BatchHandler batch handler} for up to this many messages. The method then
     * takes a {@code List} of payloads, a {@code List} of deliveries, or both.
     */
    String batchSize() default "";

    /** How long a message waits for its batch to fill; by default 50ms. */
    String batchWait() default "";

    /** Attempts in each {@link #ratePeriod}, over all instances of the group together. */
    String rateLimit() default "";

    String ratePeriod() default "1s";

    AckMode ackMode() default AckMode.AUTO;

    /** Attempts in all, before the dead queue. By default {@code waypost.bus.retry.attempts}. */
    String attempts() default "";

    /** The wait after the first failure. By default {@code waypost.bus.retry.first-wait}. */
    String firstWait() default "";

    /** By how much each wait grows. By default {@code waypost.bus.retry.multiplier}. */
    String multiplier() default "";

    /** By default {@code waypost.bus.retry.longest-wait}, or the first wait if that is longer. */
    String longestWait() default "";

    /** By up to which fraction, 0 to 1, a wait is lengthened at random. By default {@code waypost.bus.retry.jitter}. */
    String jitter() default "";

    /** After how long an attempt is interrupted and fails. By default {@code waypost.bus.handler-timeout}. */
    String timeout() default "";

    /** Whether a dead letter blocks the later messages of its key until it is retried or discarded. */
    boolean deadHoldsKey() default true;

    /** These exceptions and their subclasses, also as causes, send the message to the dead queue at once. */
    Class<? extends Throwable>[] skipRetryOn() default {};

    /**
     * The key by which duplicates are recognised, in place of the message's id: an expression on the payload, such as
     * {@code #topic + orderId} or {@code #headers['tenant'] + '/' + orderId}. If a part of it is null or blank, the
     * attempt fails.
     */
    String businessKey() default "";

    /** How long a duplicate is recognised. By default {@code waypost.bus.database.inbox-retention}. */
    String inboxRetention() default "";
}
