package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.QueueConsumer;
import dev.waypost.bus.internal.transport.QueueSpec;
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
final class AmqpQueueConsumer implements QueueConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpQueueConsumer.class);
    private static final Duration MAINTAIN_INTERVAL = Duration.ofMillis(200);

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    private final BrokerConnection connection;
    private final ConfirmingSender messages;
    private final QueueSpec spec;
    private final AmqpSettler settler;
    private final BiConsumer<QueueConsumer, InboundMessage> receiver;
    private final RateLimitPermits permits;
    private final BackgroundLoop loop;
    private volatile @Nullable ConsumerChannel consumerChannel;
    private volatile String problem = "Not connected yet";
    private volatile boolean paused;
    private volatile boolean stopped;
    private volatile boolean everBound;

    AmqpQueueConsumer(
            BrokerConnection connection,
            ConfirmingSender controls,
            ConfirmingSender messages,
            QueueSpec spec,
            BiConsumer<QueueConsumer, InboundMessage> receiver) {
        this.connection = connection;
        this.messages = messages;
        this.spec = spec;
        this.receiver = receiver;
        this.settler = new AmqpSettler(connection, controls, messages, spec);
        this.permits = new RateLimitPermits(messages.connection(), GroupExchange.forDeadQueue(spec.deadQueue()));
        this.loop = new BackgroundLoop("consumer-" + spec.queue(), this::maintain);
    }

    /** The first try runs on the caller's thread, unless the broker has just been found unreachable. */
    void start(boolean brokerIsReachable) {
        if (brokerIsReachable) {
            maintain();
        }
        loop.start();
    }

    private synchronized Duration maintain() {
        try {
            var current = consumerChannel;
            if (current != null && current.isOpen()) {
                current.consume(!paused && !stopped);
                current.maintain();
            } else if (!stopped) {
                closeChannel();
                open();
            }
        } catch (IOException | ShutdownSignalException e) {
            String reason = BrokerConnection.reason(e);
            if (!reason.equals(problem) && connection.status().connected()) {
                LOG.error("Cannot consume from {}: {}", spec.queue(), reason);
            }
            problem = reason;
            closeChannel();
        }
        return MAINTAIN_INTERVAL;
    }

    private void open() throws IOException {
        connection.ensureOpen();
        var broker = connection.status();
        var unsupported = spec.requiredFeatures().stream()
                .flatMap(feature -> broker.whyUnsupported(feature).stream())
                .findFirst();
        if (unsupported.isPresent()) {
            throw new IOException(unsupported.get());
        }
        var opened =
                new ConsumerChannel(connection, messages, spec, settler, inbound -> receiver.accept(this, inbound));
        consumerChannel = opened;
        opened.open();
        opened.consume(!paused);
        everBound = true;
        problem = "The connection was lost";
    }

    private void closeChannel() {
        var current = consumerChannel;
        consumerChannel = null;
        if (current != null) {
            current.close();
        }
    }

    @Override
    public Optional<String> problem() {
        var current = consumerChannel;
        return current != null && current.isOpen() ? Optional.empty() : Optional.of(problem);
    }

    String queue() {
        return spec.queue();
    }

    /** Why this queue, not being bound yet, would miss the message, its reply or the checks for it. */
    Optional<String> wouldMiss(Envelope envelope) {
        return everBound || stopped || !isMeantForQueue(envelope)
                ? Optional.empty()
                : Optional.of("The queue " + spec.queue() + " is not bound yet: " + problem);
    }

    private boolean isMeantForQueue(Envelope envelope) {
        return spec.queue().equals(envelope.header(Headers.PREPARE_CHECK))
                || spec.queue().equals(envelope.header(Headers.REPLY_QUEUE))
                || spec.bindings().stream().anyMatch(binding -> binding.matches(envelope));
    }

    @Override
    public boolean tryPermit(String name, int limit, Duration period) {
        return permits.tryTake(spec.queue(), name, limit, period);
    }

    @Override
    public void setPaused(boolean paused) {
        this.paused = paused;
        if (problem().isEmpty()) {
            maintain();
        }
    }

    @Override
    public void stop() {
        stopped = true;
        runWithCloseTimeout(ConsumerChannel::cancel);
        problem = "The bus is closed";
    }

    @Override
    public void close() {
        loop.stop(Deadline.in(Duration.ofSeconds(1)));
        runWithCloseTimeout(current -> {
            if (spec.temporary()) {
                current.deleteQueue();
            }
            closeChannel();
        });
    }

    /**
     * Closing the socket also frees the consumer's thread, which may hold the lock while it waits for a frozen broker.
     */
    private void runWithCloseTimeout(Consumer<ConsumerChannel> action) {
        try (var unused = connection.closeSocketAt(Deadline.in(CLOSE_TIMEOUT))) {
            synchronized (this) {
                Optional.ofNullable(consumerChannel).ifPresent(action);
            }
        }
    }
}
