package dev.waypost.engine.feature.delay;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.disk.DiskFile;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DelayCancellationsTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client = broker.connect();

    @BeforeEach
    void declareQueue() {
        client.declare("q");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "restart", "crash"})
    void cancellingDropsTheEarlierMessagesOfAnIdAndNoOthers(String between) {
        delay("a", "near", 100);
        delay("a", "far", 1_000_000_000);
        delay("b", "other", 200);
        interrupt(between);
        cancel("a");
        interrupt(between);
        delay("a", "again", 100);
        interrupt(between);

        broker.advanceMillis(2_000_000_000);

        assertThat(client.drain("q")).containsExactly("again", "other");
    }

    @Test
    void aCheckpointGrowsOnlyWithTheIdsThatAreStillDelayed() {
        IntStream.range(0, 1000).forEach(id -> delay("id" + id, "soon", 100));
        delay("a", "far", 1_000_000_000);
        broker.advanceMillis(1_000_000);
        client.call(new Request.PurgeQueue("q"));

        broker.restart();

        try (DiskFile checkpoint = broker.disk().open("checkpoint")) {
            assertThat(checkpoint.size()).isLessThan(1500);
        }
    }

    @Test
    void inATransactionCancellingTakesEffectInOrderAtTheCommit() {
        delay("a", "old", 100);
        delay("b", "spared", 100);
        client.call(new Request.SelectTransactions());
        cancel("b");
        client.call(new Request.Rollback());
        delay("a", "draft", 100);
        cancel("a");
        delay("a", "new", 100);
        client.call(new Request.Commit());

        broker.advanceMillis(101);

        assertThat(client.drain("q")).containsExactly("spared", "new");
    }

    @Test
    void cancellationsBeyondTheLimitAreRefusedUntilOldOnesHaveRunOut() {
        broker.restartWith(EngineLimitsBuilder.of(1 << 20, 1000, 100, 1_000_000, 100, 100, 2));
        client = broker.connect();
        delay("a", "a", 100);
        delay("b", "b", 100);
        delay("c", "c", 1_000_000);
        cancel("a");
        cancel("b");

        assertThat(client.refusalOf(new Request.Publish(
                        message("waypost.control", "cancel", "", table("x-message-id", "c")), false)))
                .startsWith("406")
                .contains("max-cancellations");

        broker.advanceMillis(500_000);
        client = broker.connect();
        cancel("c");
        broker.advanceMillis(600_000);
        assertThat(client.drain("q")).isEmpty();
    }

    private void delay(String id, String body, long millis) {
        client.publish(messageWithId(id, "q", body, table("x-deliver-in", millis)));
    }

    private void cancel(String id) {
        client.control("cancel", table("x-message-id", id));
    }

    private void interrupt(String how) {
        if (how.equals("restart")) {
            broker.restart();
        } else if (how.equals("crash")) {
            broker.crash();
        }
        client = broker.connect();
    }
}
