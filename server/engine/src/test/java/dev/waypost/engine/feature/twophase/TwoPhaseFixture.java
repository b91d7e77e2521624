package dev.waypost.engine.feature.twophase;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** A broker with the queues "q" and "checks", and short ways to prepare and decide. */
abstract class TwoPhaseFixture {
    static final long TIMEOUT_MILLIS = 1000;

    final SimulatedEngine broker = SimulatedEngine.started();
    TestClient client = broker.connect();

    @BeforeEach
    void declareQueues() {
        client.declare("q");
        client.declare("checks");
    }

    static FieldTable headers(String id) {
        return table("x-prepare", id, "x-prepare-check", "checks", "x-prepare-timeout", TIMEOUT_MILLIS);
    }

    static Request publishing(String exchange, FieldTable headers) {
        return new Request.Publish(message(exchange, "q", "body", headers), false);
    }

    static Request deciding(String action, String id) {
        return new Request.Publish(message("waypost.control", action, "", table("x-prepare", id)), false);
    }

    void prepare(String id, String... bodies) {
        Stream.of(bodies).forEach(body -> client.publish("q", body, headers(id)));
    }

    void commit(String id) {
        client.call(deciding("commit", id), Event.Done.class);
    }

    void rollBack(String id) {
        client.call(deciding("rollback", id), Event.Done.class);
    }

    String refusalOf(Request request) {
        return broker.connect().refusalOf(request);
    }

    void passTimeouts(int count) {
        for (int i = 0; i < count; i++) {
            broker.advanceMillis(TIMEOUT_MILLIS + 1);
        }
    }

    /** "Compaction" is enough traffic for older segments to be rewritten or deleted, and then a crash. */
    void interrupt(String how) {
        if (how.equals("compaction")) {
            client.declare("noise");
            for (int i = 0; i < 60; i++) {
                client.publish("noise", "n".repeat(1000));
                client.drain("noise");
            }
        }
        if (how.equals("restart")) {
            broker.restart();
        } else if (!how.equals("nothing")) {
            broker.crash();
        }
        client = broker.connect();
    }

    void limitTo(EngineLimitsBuilder engineLimitsBuilder) {
        broker.restartWith(engineLimitsBuilder.build());
        client = broker.connect();
    }

    /** Leaves the memory for so many small prepared messages, and no more. */
    void leaveRoomFor(int messages) {
        long used = broker.ask(admin -> admin.hosts().memory().usedBytes());
        limitTo(new EngineLimitsBuilder().stateBytes((used + messages * 1100L + 500) * 16 / 15));
    }
}
