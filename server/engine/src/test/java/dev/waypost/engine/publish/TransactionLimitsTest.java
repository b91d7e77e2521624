package dev.waypost.engine.publish;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TransactionLimitsTest {
    private static final String TOO_MANY = "406 transaction would take more than max-transaction-operations 6";

    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client;

    @BeforeEach
    void allowSixOperations() {
        broker.restartWith(
                new EngineLimitsBuilder().transactionOperations(6).dedupIds(2).build());
        client = broker.connect();
        List.of("a", "b", "c", "checks").forEach(client::declare);
        List.of("a", "b").forEach(queue -> client.bind("amq.fanout", queue, "", table()));
    }

    @Test
    void aMessageCountsOnceForEachQueueAndEachCommitStartsAfresh() {
        client.call(new Request.SelectTransactions());
        repeat(3, toAll(table()));
        client.call(new Request.Commit(), Event.Done.class);
        repeat(3, toAll(table()));

        assertThat(client.refusalOf(toAll(table()))).isEqualTo(TOO_MANY);
        assertThat(broker.connect().queuedCount("a")).isEqualTo(3);
    }

    @Test
    void anAckThatIsRefusedLosesNoMessage() {
        repeat(7, toAll(table()));
        client.call(new Request.SelectTransactions());
        client.consume("a");

        assertThat(client.refusalOf(new Request.Settle(0, true, Request.AckType.ACK)))
                .isEqualTo(TOO_MANY);
        assertThat(broker.connect().queuedCount("a")).isEqualTo(7);
    }

    @Test
    void aTwoPhaseIdTakesNoMoreThanOneCommitCanDo() {
        repeat(3, toAll(prepared()));

        assertThat(broker.connect().refusalOf(toAll(prepared()))).isEqualTo(TOO_MANY);
        client.call(commit(), Event.Done.class);
        assertThat(client.queuedCount("b")).isEqualTo(3);
    }

    @Test
    void aCommitThatLaterBindingsHaveMadeTooLargeIsRefusedAndKeepsItsMessages() {
        repeat(3, toAll(prepared()));
        client.bind("amq.fanout", "c", "", table());

        assertThat(broker.connect().refusalOf(commit())).isEqualTo(TOO_MANY);
        broker.restartWith(new EngineLimitsBuilder().build());
        client = broker.connect();
        client.call(commit(), Event.Done.class);
        assertThat(client.queuedCount("c")).isEqualTo(3);
    }

    @Test
    void aTwoPhaseCommitCountsTowardTheTransactionThatItIsIn() {
        repeat(2, toAll(prepared()));
        client.call(new Request.SelectTransactions());
        repeat(1, toAll(table()));
        repeat(1, commit());

        assertThat(client.refusalOf(new Request.Commit())).isEqualTo(TOO_MANY);
        assertThat(broker.connect().queuedCount("a")).isZero();
    }

    @Test
    void aCommitIsRefusedIfItsIdsNoLongerFit() {
        client.declare("unique", table("x-dedup-window", 60_000));
        client.call(new Request.SelectTransactions());
        List.of("1", "2").forEach(id -> client.publish(messageWithId(id, "unique", id, table())));
        broker.connect().publish(messageWithId("3", "unique", "3", table()));

        assertThat(client.refusalOf(new Request.Commit())).contains("max-dedup-ids 2");
        assertThat(broker.connect().drain("unique")).containsExactly("3");
    }

    private void repeat(int times, Request request) {
        IntStream.range(0, times).forEach(unused -> client.call(request, Event.Done.class));
    }

    private static Request toAll(FieldTable headers) {
        return new Request.Publish(message("amq.fanout", "", "body", headers), false);
    }

    private static FieldTable prepared() {
        return table("x-prepare", "id", "x-prepare-check", "checks");
    }

    private static Request commit() {
        return new Request.Publish(message("waypost.control", "commit", "", table("x-prepare", "id")), false);
    }
}
