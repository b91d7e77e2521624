package dev.waypost.bus.test;

import dev.waypost.TestControl;
import dev.waypost.Waypost;
import dev.waypost.bus.Bus;
import dev.waypost.bus.BusBuilder;
import dev.waypost.bus.Event;
import dev.waypost.bus.Message;
import dev.waypost.bus.Monitor;
import dev.waypost.bus.RetryLater;
import dev.waypost.bus.Search;
import dev.waypost.bus.zone.BrokerGroup;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A broker for a test's buses, which tells what they published, waits until they are idle, and moves time forward.
 *
 * <pre>{@code
 * try (var testBus = TestBus.start()) {
 *     var bus = testBus.build(Bus.builder().dataSource(pool));
 *     var shop = new Shop(bus);
 *     bus.start();
 *
 *     shop.place("kettle");
 *     testBus.advance(Duration.ofMinutes(30));
 *     assertThat(testBus.published(OrderCancelled.class)).hasSize(1);
 * }
 * }</pre>
 */
public final class TestBus implements AutoCloseable {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LONGEST_ADVANCE = Duration.ofDays(3650);
    private static final int MAX_DISCARDED_AT_ONCE = 1000;

    private final Path folder;
    private final Waypost broker;
    private final TestControl control;
    private final TestClock clock;
    private final RecordingInterceptor recorder;
    private final IdleWaiter idle;
    private final List<Bus> buses = new CopyOnWriteArrayList<>();
    private volatile Duration timeout = DEFAULT_TIMEOUT;

    private TestBus(Path folder, OpenTransactions transactions) {
        this.folder = folder;
        // On a nearly full build machine, the usual reserve would block every publish.
        broker = Waypost.builder()
                .dataDirectory(folder)
                .amqpPort(0)
                .minFreeDisk(0)
                .start();
        control = broker.testControl();
        clock = new TestClock(control);
        recorder = new RecordingInterceptor(clock, transactions);
        idle = new IdleWaiter(control, clock, buses, recorder::progress);
    }

    /** Starts a broker on a free port of loopback, with a temporary data folder. */
    public static TestBus start() {
        return start(() -> null);
    }

    /** For a framework that runs each test in a transaction, and rolls it back. */
    public static TestBus start(OpenTransactions transactions) {
        try {
            return new TestBus(Files.createTempDirectory("waypost-"), transactions);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Builds a bus on this broker, whichever one the builder names. It is not started, and closes with this. */
    public Bus build(BusBuilder builder) {
        var bus = configure(builder).build();
        watch(bus);
        return bus;
    }

    /**
     * The first half of {@link #build}, for a framework that builds the bus itself. Call it after all other settings.
     */
    public BusBuilder configure(BusBuilder builder) {
        return builder.broker(broker.amqpUri())
                .connectionSettings(factory -> {})
                .zone(BrokerGroup.DEFAULT)
                .keyedGroups(BrokerGroup.DEFAULT)
                .interceptor(recorder);
    }

    /** The second half of {@link #build}. */
    public void watch(Bus bus) {
        buses.add(bus);
    }

    public Waypost broker() {
        return broker;
    }

    /** How long a wait or an advance may take, in real time; 30 seconds by default. */
    public TestBus timeout(Duration timeout) {
        this.timeout = timeout;
        return this;
    }

    /**
     * Waits until idle, and lists the messages in the order of their publishing: the committed ones, and those of this
     * thread's open Spring transaction. A delayed message is listed from the start, and stays listed if it is
     * cancelled.
     */
    public List<Message> published() {
        awaitIdle();
        return recorder.published();
    }

    /** The payloads of this type. */
    public <T> List<T> published(Class<T> type) {
        return published().stream()
                .map(Message::payload)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    /**
     * The payloads on one topic.
     *
     * @throws ClassCastException if one has another type
     */
    public <T> List<T> published(String topic, Class<T> type) {
        if (topic.contains("*") || topic.contains("#")) {
            throw new IllegalArgumentException("Name one topic, not '" + topic + "', or filter published()");
        }
        return published().stream()
                .filter(message -> message.topic().equals(topic))
                .map(message -> type.cast(message.payload()))
                .toList();
    }

    /** Waits until idle, and lists what became of each attempt to handle a message, oldest first. */
    public List<Event> attempts() {
        awaitIdle();
        return recorder.attempts();
    }

    /**
     * Waits until everything that has committed is sent and handled, with all that the handlers publish in turn.
     * Messages that wait for a delay, a back-off, a dead message or a paused group do not count.
     *
     * @throws AssertionError after the {@link #timeout}, naming what is still busy
     */
    public void awaitIdle() {
        var unused = idle.await(timeout);
    }

    /**
     * Lets this much time pass, and waits until idle. The clock stops at each delay and back-off on the way, so
     * handlers run in the order of their times, and a back-off that begins on the way can also end on it.
     */
    public void advance(Duration time) {
        if (time.isNegative() || time.compareTo(LONGEST_ADVANCE) > 0) {
            throw new IllegalArgumentException("The clock moves forward by up to ten years, not by " + time);
        }
        long startNanos = System.nanoTime();
        long leftMillis = time.toMillis();
        long nextTimerAtMillis = idle.await(timeout);
        while (leftMillis > 0) {
            if (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) > 0) {
                throw new AssertionError("The clock has moved only " + time.minusMillis(leftMillis) + " of " + time
                        + " in "
                        + timeout.toMillis() + " ms, since messages keep falling due. A handler may postpone without"
                        + " end, or a subscription is paused while the rest of its group runs");
            }
            long stepMillis = Math.min(leftMillis, Math.max(1, nextTimerAtMillis - clock.millis()));
            control.advanceClock(stepMillis);
            leftMillis -= stepMillis;
            nextTimerAtMillis = idle.await(timeout);
        }
    }

    /**
     * The system's clock plus all that was {@linkplain #advance advanced}, for an application that takes a
     * {@link Clock}. From this call on, an instant that is given to {@link Message#at} or {@link RetryLater} is read on
     * this clock.
     */
    public Clock clock() {
        return clock.share();
    }

    /**
     * Readies running buses for another test: forgets what was published, drops what waits or has failed, and resumes.
     */
    public void reset() {
        recorder.endTest();
        awaitIdle();
        control.purgeQueues();
        for (var bus : buses) {
            var monitor = bus.monitor();
            discardAll(monitor, Search.stuck());
            discardAll(monitor, Search.failed());
            monitor.subscriptions().forEach(subscription -> monitor.resume(subscription.name()));
        }
        awaitIdle();
        recorder.endTest();
    }

    private static void discardAll(Monitor monitor, Search search) {
        int discarded;
        do {
            var found = monitor.search(search, MAX_DISCARDED_AT_ONCE);
            discarded = found.isEmpty()
                    ? 0
                    : monitor.discardAll(found.stream().map(Monitor.Entry::ref).toList());
        } while (discarded == MAX_DISCARDED_AT_ONCE);
    }

    /** Closes the buses and the broker, and removes the broker's data. */
    @Override
    public void close() {
        buses.forEach(Bus::close);
        broker.close();
        if (Files.exists(folder)) {
            try (var files = Files.walk(folder)) {
                for (var file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
