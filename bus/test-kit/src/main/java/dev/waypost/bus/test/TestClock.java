package dev.waypost.bus.test;

import dev.waypost.TestControl;
import dev.waypost.bus.Message;
import dev.waypost.bus.RetryLater;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;

/** The broker's time, which runs ahead of the system's. The bus reads the system's, so its times are translated. */
final class TestClock implements InstantSource {
    private final TestControl broker;
    private volatile boolean shared;

    TestClock(TestControl broker) {
        this.broker = broker;
    }

    @Override
    public Instant instant() {
        return Instant.now().plusMillis(broker.clockLeadMillis());
    }

    Clock share() {
        shared = true;
        return withZone(ZoneId.systemDefault());
    }

    /** The broker compares a message's time with its own clock. */
    Message forBroker(Message message) {
        var time = message.time();
        return time == null || (shared && message.delay() == null)
                ? message
                : message.at(time.plusMillis(broker.clockLeadMillis()));
    }

    /** The bus compares the time of a postponement with the system's clock. */
    RetryLater forBus(RetryLater later) {
        return shared && later.delay() == null
                ? new RetryLater(Duration.between(instant(), later.time()), String.valueOf(later.getMessage()))
                : later;
    }
}
