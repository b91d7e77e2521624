package dev.waypost.bus;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.bus.internal.store.history.FailedMessage;
import dev.waypost.bus.internal.store.history.FailedTable;
import dev.waypost.bus.internal.store.inbox.InboxMarker;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.InboundMessage;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A group's queues, and what is recorded when one of its messages comes to an end. */
final class DeliverySettler {
    private static final Logger LOG = LoggerFactory.getLogger(DeliverySettler.class);
    private static final int MAX_ERROR_LENGTH = 2000;
    private static final Duration AFTER_A_MISHAP = Duration.ofSeconds(1);

    private final Parts parts;
    private final String group;
    private final String queue;
    private final String deadQueue;
    private final AtomicBoolean unlistedDeath = new AtomicBoolean();

    DeliverySettler(Parts parts, String group, String queue, String deadQueue) {
        this.parts = parts;
        this.group = group;
        this.queue = queue;
        this.deadQueue = deadQueue;
    }

    Parts parts() {
        return parts;
    }

    String group() {
        return group;
    }

    String queue() {
        return queue;
    }

    String deadQueue() {
        return deadQueue;
    }

    /** Whether, since the last call, a dead letter could not be listed. */
    boolean takeUnlistedDeath() {
        return unlistedDeath.getAndSet(false);
    }

    void handled(Envelope envelope, Duration took) {
        if (parts.store() != null) {
            parts.store().history().handled(envelope, group);
        }
        parts.events().emit(Event.Kind.HANDLED, envelope, group, took);
    }

    /** With no subscription, the message is one that nobody handles, and holds no key. */
    void kill(
            InboundMessage inbound,
            @Nullable Subscription<?> subscription,
            @Nullable InboxMarker marker,
            Throwable cause,
            Duration took) {
        var letter = new FailedTable.Letter(
                inbound.envelope().with(FailedMessage.QUEUE, queue),
                group,
                deadQueue,
                marker,
                subscription != null && subscription.holdsKeyOf(inbound.envelope()),
                describe(cause));
        Consumer<DeadLetter> callback = subscription == null ? dead -> {} : subscription.onDead;
        inbound.deadLetter(letter.error(), letter.holdsKey(), () -> {
            list(letter);
            died(inbound, cause, callback, took);
            failRequest(inbound.envelope(), subscription, cause);
        });
    }

    /** A group that merely listens to requests does not speak for the one that answers them. */
    void failRequest(Envelope request, @Nullable Subscription<?> subscription, Throwable cause) {
        try {
            if (subscription != null && subscription.responds) {
                parts.publisher().replyWithError(request, "in the group '" + group + "': " + describe(cause));
            }
        } catch (RuntimeException e) {
            LOG.warn("The sender of request {} cannot be told that it failed, and will time out", request.id(), e);
        }
    }

    private void list(FailedTable.Letter letter) {
        try {
            if (parts.store() != null) {
                parts.store().failed().add(letter);
            }
        } catch (SQLException e) {
            LOG.warn(
                    "Message {} is in the dead queue, and will be listed as failed later",
                    letter.envelope().id(),
                    e);
            unlistedDeath.set(true);
        }
    }

    private void died(InboundMessage inbound, Throwable cause, Consumer<DeadLetter> callback, Duration took) {
        var envelope = inbound.envelope();
        LOG.error("Message {} on {} has moved to {}", envelope.id(), envelope.topic(), deadQueue, LogSafe.error(cause));
        parts.events().emit(Event.Kind.DEAD, envelope, group, took);
        var letter = new DeadLetter(
                envelope.id(),
                parts.convention().topic(envelope.topic()),
                group,
                envelope.applicationHeaders(),
                envelope.body(),
                inbound.failures() + 1,
                cause);
        for (var told : List.of(callback, parts.onDead())) {
            try {
                told.accept(letter);
            } catch (RuntimeException | Error e) {
                LOG.error("The callback for dead message {} failed", envelope.id(), e);
            }
        }
    }

    /** Runs work that has to settle the arrival. If it breaks off, the message would be held, and its key, for ever. */
    void settling(InboundMessage inbound, Runnable work) {
        settling(List.of(inbound), work);
    }

    void settling(List<InboundMessage> arrivals, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            for (var inbound : arrivals) {
                try {
                    inbound.retry(
                            AFTER_A_MISHAP,
                            "Its outcome could not be settled: " + e.getClass().getName(),
                            true);
                } catch (RuntimeException | Error again) {
                    inbound.abandon();
                }
            }
            LOG.error(
                    "The outcome of message {} could not be settled",
                    arrivals.stream().map(it -> it.envelope().id()).collect(Collectors.joining(", ")),
                    e);
        }
    }

    /** The error and its causes, of which there may be a circle. */
    static List<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(20)
                .distinct()
                .toList();
    }

    static String describe(Throwable error) {
        var text = new StringBuilder(error.toString());
        for (var cause : causes(error)) {
            if (text.indexOf(requireNonNullElse(cause.getMessage(), cause.toString())) < 0) {
                text.append("; caused by ").append(cause);
            }
        }
        return text.substring(0, Math.min(text.length(), MAX_ERROR_LENGTH));
    }
}
