package dev.waypost.bus.internal.twophase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.bus.BusException;
import dev.waypost.bus.Checker;
import dev.waypost.bus.Message;
import dev.waypost.bus.Prepared;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.consume.ConsumerSettings;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.publish.Publisher;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerFeatures;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.QueueConsumer;
import dev.waypost.bus.internal.transport.QueueSpec;
import dev.waypost.bus.internal.transport.Transport;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Two-phase publish for one {@link Checker}. It prepares messages on the caller's thread, and answers the broker's
 * checks about undecided ones on a thread of its own.
 */
public final class PreparedMessageResolver {
    private static final Logger LOG = LoggerFactory.getLogger(PreparedMessageResolver.class);
    private static final int MAX_QUEUE_NAME_BYTES = 230;
    private static final int MAX_REFERENCE_BYTES = 200;
    private static final int PREFETCH = 8;

    private final Publisher publisher;
    private final ConsumerSettings settings;
    private final BiFunction<String, Collection<String>, Prepared> newPrepared;
    private final Transport transport;
    private final String name;
    private final String queue;
    private final Duration timeout;
    private final Checker checker;
    private final ExecutorService worker;
    private volatile @Nullable QueueConsumer consumer;

    /** The function makes a {@link Prepared} from its id and the broker groups that hold its messages. */
    public PreparedMessageResolver(
            String name,
            Duration timeout,
            Checker checker,
            WireConvention convention,
            Publisher publisher,
            Transport transport,
            ConsumerSettings settings,
            BiFunction<String, Collection<String>, Prepared> newPrepared) {
        this.publisher = publisher;
        this.settings = settings;
        this.newPrepared = newPrepared;
        this.transport = transport;
        this.name = ArgumentChecks.literal("checker's name", name);
        this.queue = convention.queue(name + ".checks");
        ArgumentChecks.range(
                "length in bytes of the queue name " + queue, queue.getBytes(UTF_8).length, 1, MAX_QUEUE_NAME_BYTES);
        this.timeout = ArgumentChecks.duration("checker's timeout", timeout, 1);
        this.checker = requireNonNull(checker, "The checker is null");
        var classLoader = Thread.currentThread().getContextClassLoader();
        this.worker = Executors.newSingleThreadExecutor(work -> {
            var thread = new Thread(work, "waypost-checker-" + name);
            thread.setContextClassLoader(classLoader);
            return thread;
        });
    }

    public List<String> requiredFeatures() {
        return List.of(BrokerFeatures.TWO_PHASE_PUBLISH + " (for the checker " + name + ")");
    }

    public void start() {
        var spec = new QueueSpec(
                queue,
                queue + ".dead",
                List.of(),
                Set.of(),
                false,
                null,
                PREFETCH,
                settings.deliveryTimeout(),
                requiredFeatures(),
                null,
                false,
                settings.consumedZone());
        consumer = transport.consume(spec, (from, inbound) -> accept(inbound));
    }

    /** The transaction id is new each time. Otherwise the broker would drop a retry of work that was rolled back. */
    public Prepared prepare(String reference, List<Message> messages) {
        int referenceBytes = ArgumentChecks.name("reference", reference).getBytes(UTF_8).length;
        ArgumentChecks.range("length in bytes of the reference", referenceBytes, 1, MAX_REFERENCE_BYTES);
        if (messages.isEmpty()) {
            throw new IllegalArgumentException("There is no message to prepare");
        }
        if (consumer == null || worker.isShutdown()) {
            throw new IllegalStateException("The bus is not running, so nobody would answer for this message");
        }
        String id = UUID.randomUUID() + ":" + reference;
        var brokerGroups = new LinkedHashSet<String>();
        try {
            messages.forEach(
                    message -> publisher.intercept(message, null, envelope -> send(envelope, id, brokerGroups)));
        } catch (RuntimeException failure) {
            rollBackAfterFailure(newPrepared.apply(id, brokerGroups), failure);
            throw failure;
        }
        return newPrepared.apply(id, brokerGroups);
    }

    /** The broker repeats a check that is interrupted here. */
    public void close(Deadline deadline) {
        Optional.ofNullable(consumer).ifPresent(QueueConsumer::stop);
        worker.shutdown();
        try {
            if (!worker.awaitTermination(deadline.left().toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("The checker {} is still running at shutdown, and is interrupted", name);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        worker.shutdownNow();
        Optional.ofNullable(consumer).ifPresent(QueueConsumer::close);
    }

    /** The broker group is recorded before the send, since it may hold the message even if the send fails. */
    private void send(Envelope envelope, String id, Set<String> brokerGroups) {
        var prepared = envelope.with(Headers.PREPARE, id)
                .with(Headers.PREPARE_CHECK, queue)
                .with(Headers.PREPARE_TIMEOUT, String.valueOf(timeout.toMillis()));
        String group = publisher.chooseBrokerGroup(prepared, brokerGroups);
        brokerGroups.add(group);
        publisher.sendDirectly(prepared.with(Headers.BROKER_GROUP, group));
    }

    /** The broker may already hold some of the messages, and others may still be on their way. */
    private static void rollBackAfterFailure(Prepared prepared, RuntimeException failure) {
        try {
            prepared.rollBack();
        } catch (BusException refused) {
            failure.addSuppressed(refused);
        }
    }

    private void accept(InboundMessage inbound) {
        try {
            worker.execute(() -> answer(inbound));
        } catch (RejectedExecutionException e) {
            LOG.trace("Closing gives the check back", e);
        }
    }

    /** A check is acked even if the checker fails, since the broker asks again by itself. */
    private void answer(InboundMessage inbound) {
        String id = inbound.envelope().header(Headers.CORRELATION_ID);
        if (worker.isShutdown()) {
            return;
        }
        try {
            if (id != null) {
                decide(
                        newPrepared.apply(id, List.of(inbound.brokerGroup())),
                        checker.check(parseQuestion(id, inbound.envelope())));
            }
        } catch (Exception | Error e) {
            LOG.warn("The checker {} could not decide {}", name, id, e);
        }
        inbound.ack();
    }

    private static void decide(Prepared prepared, Checker.@Nullable Verdict verdict) {
        if (verdict == Checker.Verdict.COMMIT) {
            prepared.commit();
        } else if (verdict == Checker.Verdict.ROLL_BACK) {
            prepared.rollBack();
        }
    }

    private static Checker.Question parseQuestion(String id, Envelope check) {
        int count = Integer.parseInt(check.headers().getOrDefault(Headers.CHECK_COUNT, "1"));
        return new Checker.Question(id, id.substring(id.indexOf(':') + 1), count);
    }
}
