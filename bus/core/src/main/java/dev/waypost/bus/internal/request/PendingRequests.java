package dev.waypost.bus.internal.request;

import dev.waypost.bus.BusException;
import dev.waypost.bus.Message;
import dev.waypost.bus.RequestFailed;
import dev.waypost.bus.internal.codec.EnvelopeDecoder;
import dev.waypost.bus.internal.codec.EventSchema;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.consume.ConsumerSettings;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.publish.Publisher;
import dev.waypost.bus.internal.store.BusTransactions;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.QueueConsumer;
import dev.waypost.bus.internal.transport.QueueSpec;
import dev.waypost.bus.internal.transport.Transport;
import dev.waypost.bus.jdbc.Transaction;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The requests whose replies this instance awaits. With its first request the instance gets a reply topic and a queue
 * of its own, so that a reply reaches the instance that has the future.
 */
public final class PendingRequests {
    private static final int MAX_OPEN = 10_000;
    private static final int PREFETCH = 100;

    private final WireConvention convention;
    private final EnvelopeDecoder decoder;
    private final Publisher publisher;
    private final @Nullable BusTransactions transactions;
    private final ConsumerSettings settings;
    private final FailureFactory failures;
    private final Transport transport;
    private final String topic;
    private final String queue;
    private final Map<String, Request<?>> open = new ConcurrentHashMap<>();
    private final Semaphore capacity = new Semaphore(MAX_OPEN);
    private final ScheduledThreadPoolExecutor timer;

    /** Completes the futures, so that a slow callback delays no other reply or timeout. Idle threads end. */
    private final ExecutorService callbacks;

    private @Nullable QueueConsumer consumer;
    private boolean running;

    /** The constructor of {@link RequestFailed}, which is not public. */
    public interface FailureFactory {
        RequestFailed create(String requestId, String topic, String error);
    }

    public PendingRequests(
            String application,
            EnvelopeDecoder decoder,
            Publisher publisher,
            Transport transport,
            @Nullable BusTransactions transactions,
            ConsumerSettings settings,
            FailureFactory failures) {
        this.convention = decoder.convention();
        this.decoder = decoder;
        this.publisher = publisher;
        this.transactions = transactions;
        this.settings = settings;
        this.failures = failures;
        this.transport = transport;
        String instance = UUID.randomUUID().toString();
        this.topic = WireConvention.FUTURE_REPLY_PREFIX + instance;
        this.queue = convention.queue(application + ".replies." + instance);
        var classLoader = Thread.currentThread().getContextClassLoader();
        ThreadFactory threads = work -> {
            var thread = settings.handlerThreads().newThread(work);
            thread.setName("waypost-replies");
            thread.setContextClassLoader(classLoader);
            thread.setDaemon(true);
            return thread;
        };
        this.callbacks = Executors.newCachedThreadPool(threads);
        this.timer = new ScheduledThreadPoolExecutor(1, threads);
        timer.setRemoveOnCancelPolicy(true);
    }

    public synchronized void start() {
        running = true;
    }

    public <R> CompletableFuture<R> send(Message message, Type replyType, Duration timeout) {
        ArgumentChecks.duration("request's timeout", timeout, 1);
        EventSchema.of(replyType);
        if (message.replyTopic() != null) {
            throw new IllegalArgumentException("A request's reply goes to its future, so it takes no replyTo");
        }
        var request = new Request<R>(message.topic(), replyType);
        begin(request, timeout);
        try {
            publisher.publish(message.replyTo(topic), envelope -> {
                request.register(envelope.id());
                return envelope.with(Headers.REPLY_QUEUE, queue);
            });
            var transaction = transactions == null ? null : transactions.current();
            if (transaction != null) {
                request.holder = Thread.currentThread();
                transaction.participant(request, () -> request);
            }
        } catch (RuntimeException | Error e) {
            request.future.completeExceptionally(e);
            throw e;
        }
        return request.future;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The caller has the future, and with it the outcome.
    private synchronized void begin(Request<?> request, Duration timeout) {
        if (!running) {
            throw new IllegalStateException("The bus is not running, so no reply could reach it");
        }
        if (consumer == null) {
            consumer = transport.consume(replyQueueSpec(), (from, inbound) -> receive(inbound));
        }
        if (!capacity.tryAcquire()) {
            throw new BusException(MAX_OPEN + " requests await their replies, which is the limit");
        }
        var expiry = timer.schedule(
                () -> request.fail(new TimeoutException(
                        "No reply to the request on " + request.topic + " came within " + timeout)),
                timeout.toMillis(),
                TimeUnit.MILLISECONDS);
        request.future.whenComplete((reply, error) -> {
            expiry.cancel(false);
            request.unregister();
            capacity.release();
        });
    }

    private QueueSpec replyQueueSpec() {
        var binding = new QueueSpec.Binding(convention.exchange(), convention.routingKey(topic), List.of(), false);
        return new QueueSpec(
                ArgumentChecks.name("name of the reply queue", queue),
                queue + ".dead",
                List.of(binding),
                Set.of(),
                true,
                null,
                PREFETCH,
                settings.deliveryTimeout(),
                List.of(),
                null,
                false,
                settings.consumedZone());
    }

    /** A reply that is late, or not the first, is dropped. */
    private void receive(InboundMessage inbound) {
        inbound.ack();
        String id = convention.correlationId(inbound.envelope());
        var request = id == null ? null : open.remove(id);
        if (request != null) {
            callbacks.execute(() -> request.complete(inbound.envelope()));
        }
    }

    public synchronized void close() {
        running = false;
        Optional.ofNullable(consumer).ifPresent(QueueConsumer::stop);
        Optional.ofNullable(consumer).ifPresent(QueueConsumer::close);
        timer.shutdown();
        open.values().forEach(it -> it.fail(new BusException("The bus was closed before the reply came")));
    }

    private final class Request<R> implements Transaction.Participant {
        private final String topic;
        private final Type replyType;
        private final CompletableFuture<R> future = new ReplyFuture<>(this::isHeldByThisThread);
        private volatile String id = "";

        /** The thread whose open transaction has yet to send the request. */
        private volatile @Nullable Thread holder;

        Request(String topic, Type replyType) {
            this.topic = topic;
            this.replyType = replyType;
        }

        private boolean isHeldByThisThread() {
            return Thread.currentThread().equals(holder);
        }

        void register(String id) {
            this.id = id;
            if (open.putIfAbsent(id, this) != null) {
                throw new IllegalArgumentException("A request with the id '" + id + "' awaits its reply already");
            }
            if (future.isDone()) {
                unregister();
            }
        }

        void unregister() {
            open.remove(id, this);
        }

        void complete(Envelope reply) {
            try {
                future.complete(read(reply));
            } catch (RuntimeException | Error e) {
                future.completeExceptionally(e);
            }
        }

        /** The reply is in the format of the request's topic. */
        @SuppressWarnings("unchecked") // It is read as that type.
        private @Nullable R read(Envelope reply) {
            String error = reply.header(Headers.REQUEST_ERROR);
            if (error != null) {
                throw failures.create(id, topic, error);
            }
            if (reply.has(Headers.NO_RESULT)) {
                return null;
            }
            var onTopic = new Envelope(reply.id(), convention.routingKey(topic), reply.headers(), reply.body());
            return (R) decoder.payload(decoder.unwrap(onTopic), replyType);
        }

        void fail(Exception error) {
            callbacks.execute(() -> future.completeExceptionally(error));
        }

        @Override
        public void beforeCommit() {}

        @Override
        public void afterCommit() {
            holder = null;
        }

        @Override
        public void afterRollback() {
            holder = null;
            fail(new BusException("The transaction of the request on " + topic + " did not commit"));
        }
    }
}
