package dev.waypost.engine.feature.twophase;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.harness.SimulatedEngine;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TwoPhaseCoordinatorTest extends TwoPhaseFixture {
    @ParameterizedTest
    @ValueSource(strings = {"nothing", "restart", "crash", "compaction"})
    void messagesAreUnseenUntilTheirCommitAndThenArriveOnceInOrder(String between) {
        prepare("a", "a1");
        prepare("b", "b1");
        prepare("a", "a2");
        interrupt(between);
        assertThat(client.queuedCount("q")).isZero();

        commit("a");
        rollBack("b");
        interrupt(between);
        commit("a");
        rollBack("b");

        assertThat(client.drain("q")).containsExactly("a1", "a2");
        assertThat(refusalOf(deciding("rollback", "a")))
                .startsWith("406")
                .endsWith("x-prepare 'a' cannot be rolled back: it was committed");
        assertThat(refusalOf(deciding("commit", "b"))).endsWith("cannot be committed: it was rolled back");
    }

    @Test
    void aMessageIsDeliveredWithoutTheHeadersThatPreparedIt() {
        client.publish("q", "body", headers("a").with("own", "kept"));
        commit("a");

        assertThat(client.get("q").message().headers()).isEqualTo(table("own", "kept"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "crash"})
    void aDecisionThatComesFirstHoldsForItsMessages(String between) {
        commit("a");
        rollBack("b");
        interrupt(between);
        prepare("a", "wanted");
        prepare("b", "unwanted");
        passTimeouts(1);

        assertThat(client.drain("q")).containsExactly("wanted");
        assertThat(client.queuedCount("checks")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "restart", "compaction"})
    void fifteenChecksAreSentAndThenTheMessagesAreCopiedToTheUndecidedQueueAndCanStillBeDecided(String between) {
        prepare("a", "a1", "a2");
        prepare("b", "b1");
        broker.advanceMillis(TIMEOUT_MILLIS);
        assertThat(client.queuedCount("checks")).isZero();
        broker.advanceMillis(1);
        Message check = client.get("checks").message();
        assertThat(check.properties().text(MessageProperty.CORRELATION_ID)).isEqualTo("a");
        assertThat(check.headers()).isEqualTo(table("x-check-count", 1));
        client.disconnect();
        client = broker.connect();

        interrupt(between);
        passTimeouts(14);
        assertThat(counts()).containsExactly(3L, 0L);
        passTimeouts(1);
        interrupt(between);
        passTimeouts(3);

        assertThat(client.queuedCount("checks")).isEqualTo(30);
        assertThat(client.queuedCount(UndecidedQueue.NAME)).isEqualTo(3);
        assertThat(counts()).containsExactly(0L, 3L);
        rollBack("b");
        commit("a");
        assertThat(client.queuedCount(UndecidedQueue.NAME)).isZero();
        assertThat(client.drain("q")).containsExactly("a1", "a2");
        assertThat(counts()).containsExactly(0L, 0L);
    }

    @Test
    void whatHappensToTheUndecidedQueueLosesNoMessage() {
        prepare("a", "consumed", "deleted");
        passTimeouts(16);
        Event.Got copy = client.get(UndecidedQueue.NAME);
        assertThat(client.textOf(copy)).isEqualTo("consumed");
        assertThat(copy.message().headers()).isEqualTo(table("x-prepare", "a"));
        client.call(new Request.DeleteQueue(UndecidedQueue.NAME, false, false));
        interrupt("compaction");

        commit("a");

        assertThat(client.drain("q")).containsExactly("consumed", "deleted");
    }

    @Test
    void checksCountWithoutTheirQueue() {
        prepare("a", "body");
        client.call(new Request.DeleteQueue("checks", false, false));
        passTimeouts(16);

        assertThat(client.drain(UndecidedQueue.NAME)).containsExactly("body");
    }

    @Test
    void moreTransactionsThanOneRoundTakesAreAllCheckedAndCopied() {
        IntStream.range(0, 1100).forEach(i -> prepare("t" + i, "body"));
        passTimeouts(16);

        assertThat(client.queuedCount("checks")).isEqualTo(15 * 1100);
        assertThat(client.queuedCount(UndecidedQueue.NAME)).isEqualTo(1100);
    }

    @Test
    void aSplitBodyOutlivesCompactionAndTheUndecidedQueue() {
        client.call(new Request.BodyPart(ByteBuffer.wrap("first ".getBytes(UTF_8))));
        client.call(new Request.BodyPart(ByteBuffer.wrap("second".getBytes(UTF_8))));
        prepare("a", "");
        interrupt("compaction");
        passTimeouts(16);
        assertThat(client.drain(UndecidedQueue.NAME)).containsExactly("first second");
        interrupt("compaction");

        commit("a");

        assertThat(client.drain("q")).containsExactly("first second");
    }

    @Test
    void aDelayStartsAtTheCommitAndCanThenBeCancelled() {
        FieldTable delayed = headers("a").with("x-deliver-in", FieldValue.of(500));
        Stream.of("kept", "cancelled").forEach(name -> client.publish(messageWithId(name, "q", name, delayed)));
        broker.advanceMillis(900);
        commit("a");
        client.control("cancel", table("x-message-id", "cancelled"));

        broker.advanceMillis(500);
        assertThat(client.queuedCount("q")).isZero();
        broker.advanceMillis(1);
        assertThat(client.drain("q")).containsExactly("kept");
    }

    @Test
    void mandatoryIsJudgedAtThePrepareAndTheRouteIsFoundAtTheCommit() {
        client.call(new Request.Publish(message("amq.direct", "late", "returned", headers("a")), true));
        client.publish(message("amq.direct", "late", "routed", headers("a")));
        client.publish(message("amq.direct", "never", "astray", headers("a")));
        assertThat(client.take(Event.Returned.class)).map(client::textOf).containsExactly("returned");

        client.bind("amq.direct", "q", "late", FieldTable.EMPTY);
        commit("a");

        assertThat(client.drain("q")).containsExactly("routed");
        assertThat(client.drain("waypost.unroutable")).containsExactly("astray");
    }

    @Test
    void anIdIsCheckedForADuplicateAtTheCommit() {
        client.declare("unique", table("x-dedup-window", 60_000));
        client.publish(messageWithId("m", "unique", "rolled back", headers("a")));
        client.publish(messageWithId("m", "unique", "first", headers("b")));
        client.publish(messageWithId("m", "unique", "repeat", headers("b")));
        rollBack("a");
        commit("b");

        assertThat(client.drain("unique")).containsExactly("first");
    }

    @Test
    void inAnAmqpTransactionPreparingAndDecidingTakeEffectAtItsCommit() {
        prepare("a", "earlier");
        client.call(new Request.SelectTransactions());
        prepare("b", "abandoned");
        rollBack("a");
        client.call(new Request.Rollback());
        prepare("b", "prepared");
        commit("a");
        assertThat(client.queuedCount("q")).isZero();

        client.call(new Request.Commit());
        client = broker.connect();
        commit("b");

        assertThat(client.drain("q")).containsExactly("earlier", "prepared");
    }

    @Test
    void anAmqpTransactionWhoseDecisionWasOvertakenCommitsNothing() {
        prepare("a", "prepared");
        client.call(new Request.SelectTransactions());
        client.publish("q", "plain");
        commit("a");
        broker.connect().call(deciding("rollback", "a"), Event.Done.class);

        assertThat(client.refusalOf(new Request.Commit())).endsWith("it was rolled back");
        assertThat(broker.connect().queuedCount("q")).isZero();
    }

    @Test
    void anAmqpTransactionCannotContradictItself() {
        client.call(new Request.SelectTransactions());
        commit("a");

        assertThat(client.refusalOf(deciding("rollback", "a"))).endsWith("it was committed");
    }

    @Test
    void aVirtualHostTakesItsTransactionsAndDecisionsWithIt() {
        leaveRoomFor(1);
        commit("decided");
        prepare("open", "old");
        broker.ask(admin -> admin.hosts().delete(SimulatedEngine.HOST));
        passTimeouts(1);
        interrupt("crash");
        declareQueues();

        prepare("decided", "new");
        commit("open");

        assertThat(client.queuedCount("q")).isZero();
        assertThat(counts()).containsExactly(1L, 0L);
    }

    private List<Long> counts() {
        HostView host = broker.ask(admin -> admin.views().host(SimulatedEngine.HOST));
        return List.of(host.prepared(), host.undecided());
    }
}
