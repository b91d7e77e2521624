package dev.waypost.bus.test;

import dev.waypost.bus.Delivery;
import dev.waypost.bus.Event;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.Message;
import dev.waypost.bus.Prepared;
import dev.waypost.bus.RetryLater;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The innermost interceptor, which records what a test publishes and handles. A message counts as published once the
 * broker has confirmed it and, if it was prepared, its commit.
 */
final class RecordingInterceptor implements Interceptor {
    /** Tells apart messages of one id and topic, of which some may roll back. The first of them has no such header. */
    private static final String REPEAT = "bus-test-repeat";

    private final TestClock clock;
    private final OpenTransactions transactions;
    private final AtomicLong progress = new AtomicLong();
    private final Map<Key, Integer> repeats = new HashMap<>();
    private final Map<Key, Message> ofThisTest = new LinkedHashMap<>();
    private final Set<Key> ofEarlierTests = new HashSet<>();
    private final Set<Key> sent = new HashSet<>();
    private final Map<String, List<Key>> undecided = new HashMap<>();
    private final List<Event> attempts = new ArrayList<>();

    private record Key(
            @Nullable String id, String topic, @Nullable String repeat) {}

    RecordingInterceptor(TestClock clock, OpenTransactions transactions) {
        this.clock = clock;
        this.transactions = transactions;
    }

    @Override
    public void publish(Message message, Consumer<Message> next) {
        // The services that subscribe to it are seldom part of the test.
        var outgoing = clock.forBroker(message).allowUnrouted();
        String repeat = record(message);
        next.accept(repeat == null ? outgoing : outgoing.header(REPEAT, repeat));
        var uncommitted = transactions.messagesOfThisThread();
        if (uncommitted != null) {
            uncommitted.add(message);
        }
    }

    private synchronized @Nullable String record(Message message) {
        int count = repeats.merge(new Key(message.id(), message.topic(), null), 1, Integer::sum);
        String repeat = count == 1 && !message.headers().containsKey(REPEAT) ? null : String.valueOf(count);
        ofThisTest.put(new Key(message.id(), message.topic(), repeat), message);
        return repeat;
    }

    @Override
    public void handle(Delivery<?> delivery, Next next) throws Exception {
        try {
            if (!isLeftOver(new Key(delivery.id(), delivery.topic(), delivery.header(REPEAT)))) {
                next.proceed();
            }
        } catch (RetryLater later) {
            throw clock.forBus(later);
        } finally {
            progress.incrementAndGet();
        }
    }

    /** A constant, so that this interceptor splits no batch. */
    @Override
    public Object batchContext(Delivery<?> delivery) {
        return this;
    }

    private synchronized boolean isLeftOver(Key key) {
        return ofEarlierTests.contains(key);
    }

    @Override
    public synchronized void observe(Event event) {
        progress.incrementAndGet();
        if (event.kind() == Event.Kind.SENT) {
            var key = new Key(event.id(), event.topic(), event.headers().get(REPEAT));
            String prepared = event.prepared();
            if (prepared == null) {
                sent.add(key);
            } else {
                undecided.computeIfAbsent(prepared, id -> new ArrayList<>()).add(key);
            }
        } else if (event.group() != null) {
            attempts.add(event);
        }
    }

    @Override
    public synchronized void decided(Prepared prepared, boolean committed) {
        progress.incrementAndGet();
        var keys = undecided.remove(prepared.id());
        if (committed && keys != null) {
            sent.addAll(keys);
        }
    }

    /** Grows whenever work passes between an outbox, the broker and a handler. */
    long progress() {
        return progress.get();
    }

    synchronized List<Message> published() {
        var uncommitted = new HashSet<>(Objects.requireNonNullElse(transactions.messagesOfThisThread(), List.of()));
        return ofThisTest.entrySet().stream()
                .filter(it -> sent.contains(it.getKey()) || uncommitted.contains(it.getValue()))
                .map(Map.Entry::getValue)
                .toList();
    }

    synchronized List<Event> attempts() {
        return List.copyOf(attempts);
    }

    /** From now on, no handler gets a message that has been published so far. */
    synchronized void endTest() {
        ofEarlierTests.addAll(ofThisTest.keySet());
        ofThisTest.clear();
        sent.clear();
        undecided.clear();
        attempts.clear();
    }
}
