package dev.waypost.bus.internal.amqp;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.thread.Loop;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Feed;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.QueuePlan;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Consumes one queue on one broker group. Its own thread reopens the channel after any failure, and keeps unacked
 * deliveries from timing out.
 */
@SuppressWarnings("try") // A socket deadline is only there to be closed.
final class AmqpFeed implements Feed {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpFeed.class);
    private static final Duration TICK = Duration.ofMillis(200);

    private static final Duration TO_SAY_GOODBYE = Duration.ofSeconds(5);

    private final Link link;
    private final Sender messages;
    private final QueuePlan plan;
    private final Settler settler;
    private final BiConsumer<Feed, Arrival> receiver;
    private final Permits permits;
    private final Loop loop;
    private volatile @Nullable Session session;
    private volatile String problem = "Not connected yet";
    private volatile boolean paused;
    private volatile boolean stopped;
    private volatile boolean everBound;

    AmqpFeed(Link link, Sender controls, Sender messages, QueuePlan plan, BiConsumer<Feed, Arrival> receiver) {
        this.link = link;
        this.messages = messages;
        this.plan = plan;
        this.receiver = receiver;
        this.settler = new Settler(link, controls, messages, plan);
        this.permits = new Permits(messages.link(), DirectExchange.beside(plan.deadQueue()));
        this.loop = new Loop("feed-" + plan.queue(), this::tend);
    }

    /** The first try runs on the caller's thread, unless the broker has just been found unreachable. */
    void start(boolean brokerIsThere) {
        if (brokerIsThere) {
            tend();
        }
        loop.start();
    }

    private synchronized Duration tend() {
        try {
            var current = session;
            if (current != null && current.isOpen()) {
                current.consume(!paused && !stopped);
                current.maintain();
            } else if (!stopped) {
                endSession();
                open();
            }
        } catch (IOException | ShutdownSignalException e) {
            String reason = Link.reason(e);
            if (!reason.equals(problem) && link.status().connected()) {
                LOG.error("Cannot consume from {}: {}", plan.queue(), reason);
            }
            problem = reason;
            endSession();
        }
        return TICK;
    }

    private void open() throws IOException {
        link.connection();
        var broker = link.status();
        var lack = plan.needs().stream()
                .flatMap(need -> broker.lack(need).stream())
                .findFirst();
        if (lack.isPresent()) {
            throw new IOException(lack.get());
        }
        var opened = new Session(link, messages, plan, settler, arrival -> receiver.accept(this, arrival));
        session = opened;
        opened.open();
        opened.consume(!paused);
        everBound = true;
        problem = "The connection was lost";
    }

    private void endSession() {
        var current = session;
        session = null;
        if (current != null) {
            current.close();
        }
    }

    @Override
    public Optional<String> problem() {
        var current = session;
        return current != null && current.isOpen() ? Optional.empty() : Optional.of(problem);
    }

    String queue() {
        return plan.queue();
    }

    /** Why this queue, not being bound yet, would miss the message, its reply or the checks for it. */
    Optional<String> wouldMiss(Envelope envelope) {
        return everBound || stopped || !isConcernedWith(envelope)
                ? Optional.empty()
                : Optional.of("The queue " + plan.queue() + " is not bound yet: " + problem);
    }

    private boolean isConcernedWith(Envelope envelope) {
        return plan.queue().equals(envelope.header(Headers.PREPARE_CHECK))
                || plan.queue().equals(envelope.header(Headers.REPLY_QUEUE))
                || plan.bindings().stream().anyMatch(binding -> binding.matches(envelope));
    }

    @Override
    public boolean tryPermit(String name, int limit, Duration period) {
        return permits.tryTake(plan.queue(), name, limit, period);
    }

    @Override
    public void setPaused(boolean paused) {
        this.paused = paused;
        if (problem().isEmpty()) {
            tend();
        }
    }

    @Override
    public void stop() {
        stopped = true;
        sayGoodbye(Session::cancel);
        problem = "The bus is closed";
    }

    @Override
    public void close() {
        loop.stop(Deadline.in(Duration.ofSeconds(1)));
        sayGoodbye(current -> {
            if (plan.temporary()) {
                current.deleteQueue();
            }
            endSession();
        });
    }

    /**
     * Closing the socket also frees the consumer's thread, which may hold the lock while it waits for a frozen broker.
     */
    private void sayGoodbye(Consumer<Session> words) {
        try (var unused = link.severAt(Deadline.in(TO_SAY_GOODBYE))) {
            synchronized (this) {
                Optional.ofNullable(session).ifPresent(words);
            }
        }
    }
}
