package dev.waypost.bus.test;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Checker;
import dev.waypost.bus.Event;
import dev.waypost.bus.Handler;
import dev.waypost.bus.Message;
import dev.waypost.bus.Retry;
import dev.waypost.bus.RetryLater;
import dev.waypost.bus.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TestBusTest {
    @AutoClose
    final TestBus testBus = TestBus.start();

    final Bus bus = testBus.build(Bus.builder().dataSource(database())).start();
    final List<String> handled = new CopyOnWriteArrayList<>();

    static JdbcDataSource database() {
        var database = new JdbcDataSource();
        database.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
        return database;
    }

    void collect(String topic) {
        bus.subscribe(topic, topic, String.class, it -> handled.add(it.payload()));
    }

    void subscribe(String topic, Retry retry, Handler<String> handler) {
        bus.subscribe(
                Subscription.to(topic, String.class).group(topic).retry(retry).handle(handler));
    }

    @Test
    void onlyWhatCommitsIsPublishedEvenUnderOneId() {
        for (String payload : List.of("rolled back", "kept", "rolled back too")) {
            var unused = catchThrowable(() -> bus.inTransaction(connection -> {
                bus.publish(Message.of("orders", payload).id("7").key("k"));
                assertThat(payload).isEqualTo("kept");
            }));
        }
        bus.publish(Message.of("counts", 3).key("k"));

        assertThat(testBus.published()).extracting(Message::payload).containsExactly("kept", 3);
        assertThat(testBus.published(Integer.class)).containsExactly(3);
        assertThat(testBus.published("orders", String.class)).containsExactly("kept");
    }

    @Test
    void aPreparedMessageIsPublishedOnlyByItsCommit() {
        bus.checker("orders", question -> Checker.Verdict.COMMIT);
        var dropped =
                bus.prepare("orders", "1", Message.of("orders", "rolled back").id("7"));
        var kept = bus.prepare("orders", "2", Message.of("orders", "committed").id("7"));
        var unused = bus.prepare("orders", "3", Message.of("orders", "checked"));
        assertThat(testBus.published()).isEmpty();

        dropped.rollBack();
        kept.commit();
        assertThat(testBus.published(String.class)).containsExactly("committed");

        testBus.advance(Checker.DEFAULT_TIMEOUT.plusSeconds(1));
        assertThat(testBus.published(String.class)).containsExactly("committed", "checked");
    }

    @Test
    void idleMeansThatAWholeChainOfHandlersHasRun() {
        var last = new AtomicInteger();
        bus.subscribe("steps", "walker", Integer.class, it -> {
            last.set(it.payload());
            if (it.payload() < 30) {
                bus.publish("steps", it.payload() + 1);
            }
        });
        bus.publish("steps", 1);

        testBus.awaitIdle();

        assertThat(last).hasValue(30);
    }

    @Test
    void delaysEndInTheirOrderAndCountFromTheMovedClock() {
        collect("due");
        testBus.advance(ofDays(400));
        bus.publish(Message.of("due", "month").delay(ofDays(30)));
        bus.publish(Message.of("due", "hour").at(Instant.now().plus(ofHours(1))));
        bus.publish(Message.of("due", "cancelled").id("c").delay(ofHours(2)));
        bus.cancel("c");

        testBus.advance(ofMinutes(50));
        assertThat(handled).isEmpty();
        testBus.advance(ofMinutes(10));
        assertThat(handled).containsExactly("hour");
        testBus.advance(ofDays(30));
        assertThat(handled).containsExactly("hour", "month");
    }

    @Test
    void oneAdvancePassesEveryBackOffOnTheWay() {
        subscribe("pay", new Retry(4, ofHours(1), 2, ofDays(1), 0), it -> {
            throw new IOException("The bank is down");
        });
        bus.publish("pay", "m");
        assertThat(testBus.attempts()).hasSize(1);

        testBus.advance(ofHours(4));
        assertThat(testBus.attempts()).hasSize(3);
        testBus.advance(ofHours(4));
        assertThat(testBus.attempts()).extracting(Event::kind).endsWith(Event.Kind.FAILED, Event.Kind.DEAD);
        assertThat(bus.monitor().failed(10)).hasSize(1);
    }

    @Test
    void anApplicationOnTheSharedClockGivesItsInstantsInThatTime() {
        var clock = testBus.clock();
        testBus.advance(ofDays(10));
        var opens = clock.instant().plus(ofHours(3));
        subscribe("open", Retry.NEVER, it -> {
            handled.add(clock.instant().isBefore(opens) ? "early" : "open");
            if (clock.instant().isBefore(opens)) {
                throw new RetryLater(opens);
            }
        });
        bus.publish(Message.of("open", "at").at(opens.minus(ofHours(1))));
        bus.publish(Message.of("open", "delay").delay(ofHours(2)));

        testBus.advance(ofHours(1));
        assertThat(handled).isEmpty();
        testBus.advance(ofHours(3));
        assertThat(handled).containsExactly("early", "early", "open", "open");
    }

    @Test
    void aResetLeavesNoMessageAndNoHeldKey() {
        Handler<String> failing = it -> {
            handled.add(it.payload());
            assertThat(it.payload()).isEqualTo("new");
        };
        subscribe("dead", Retry.NEVER, failing);
        subscribe("retrying", new Retry(2, ofHours(1), 2, ofDays(1), 0), failing);
        collect("paused");
        bus.monitor().pause("paused");
        var topics = List.of("dead", "retrying", "paused");
        for (String topic : topics) {
            bus.publish(Message.of(topic, "old").key("k"));
            bus.publish(Message.of(topic, "behind").key("k"));
            bus.publish(Message.of(topic, "delayed").delay(ofHours(1)));
        }
        testBus.awaitIdle();
        handled.clear();

        testBus.reset();
        topics.forEach(topic -> bus.publish(Message.of(topic, "new").key("k")));

        assertThat(testBus.published(String.class)).containsExactly("new", "new", "new");
        assertThat(handled).containsExactly("new", "new", "new");
        testBus.advance(ofDays(1));
        assertThat(handled).hasSize(3);
        assertThat(bus.monitor().failed(10)).isEmpty();
    }

    @Test
    void anAdvanceThatMeetsEndlessWorkFails() {
        subscribe("never", Retry.NEVER, it -> {
            throw new RetryLater(ofMinutes(1));
        });
        bus.publish("never", "m");
        testBus.awaitIdle();

        assertThatThrownBy(() -> testBus.timeout(Duration.ofMillis(200)).advance(ofDays(3000)))
                .isInstanceOf(AssertionError.class);
    }

    @Test
    void aWaitThatTimesOutNamesTheHandler() throws InterruptedException {
        var started = new CountDownLatch(1);
        var release = new CountDownLatch(1);
        subscribe("slow", Retry.NEVER, it -> {
            started.countDown();
            release.await();
        });
        bus.publish("slow", "m");
        started.await();

        var failure = catchThrowable(testBus.timeout(Duration.ZERO)::awaitIdle);
        release.countDown();

        assertThat(failure).isInstanceOf(AssertionError.class).hasMessageMatching(".*slow.* is running.*");
    }
}
