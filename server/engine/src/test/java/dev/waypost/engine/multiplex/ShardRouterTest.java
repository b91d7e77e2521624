package dev.waypost.engine.multiplex;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.SimulatedShards;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.engine.session.DirectReplies;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The queues a, b and c are on the shards 0, 1 and 2, and all are bound to {@code amq.fanout}. */
class ShardRouterTest {
    private final SimulatedShards node = SimulatedShards.started(3);
    private final TestClient client = node.connect();

    @BeforeEach
    void declareAQueueOnEachShard() {
        for (String queue : List.of("a", "b", "c")) {
            client.declare(queue);
            client.bind("amq.fanout", queue, "", FieldTable.EMPTY);
        }
    }

    @Test
    void aNewQueueGoesToTheShardWithTheFewest() {
        client.call(new Request.DeleteQueue("b", false, false));
        client.declare("d");

        assertThat(Stream.of("a", "c", "d").map(node::shardOf)).containsExactly(0, 2, 1);
    }

    @Test
    void aGroupStaysOnOneShardAndSoDoesAQueueWithItsDeadQueue() {
        client.declare("filler");
        client.declare("g1", table("x-shard-group", "orders"));
        client.declare("g2", table("x-shard-group", "orders"));
        client.declare("c.dead");

        assertThat(Stream.of("g1", "g2", "c.dead").map(node::shardOf)).containsExactly(1, 1, 2);
    }

    @Test
    void aStalledShardHoldsUpOnlyTheConfirmsOfItsOwnQueues() {
        client.call(new Request.SelectConfirms());
        node.setStalled(1, true);

        Stream.of("a", "b", "c").forEach(queue -> client.sendAndRun(publishTo("", queue)));
        client.sendAndRun(publishTo("amq.fanout", ""));

        assertThat(client.take(Event.Confirmed.class))
                .containsExactly(new Event.Confirmed(1, false), new Event.Confirmed(3, false));
        node.setStalled(1, false);
        node.runUntilIdle();
        assertThat(client.take(Event.Confirmed.class))
                .last()
                .extracting(Event.Confirmed::sequence)
                .isEqualTo(4L);
    }

    @Test
    void trafficGoesOnWhileTheShardOfTheMetadataStalls() {
        TestClient worker = node.connect();
        node.setStalled(0, true);

        worker.consume("b");
        worker.publish("b", "one");

        worker.settle(worker.receive("one").deliveryTag(), Request.AckType.ACK);
        assertThat(worker.queuedCount("b")).isZero();
    }

    @Test
    void aFanOutIsNackedIfOneShardsQueueIsFull() {
        client.declare("full", table("x-max-length", 0, "x-overflow", "reject-publish"));
        client.bind("amq.fanout", "full", "", FieldTable.EMPTY);
        client.call(new Request.SelectConfirms());

        client.sendAndRun(publishTo("amq.fanout", ""));

        assertThat(client.take(Event.Nacked.class)).containsExactly(new Event.Nacked(1));
        assertThat(client.take(Event.Confirmed.class)).isEmpty();
        assertThat(Stream.of("a", "b", "c").map(client::queuedCount)).containsOnly(1L);
    }

    @Test
    void deliveryTagsCountOnAcrossShardsAndOneAckSettlesThemAll() {
        client.sendAndRun(publishTo("amq.fanout", ""));

        assertThat(Stream.of("c", "a", "b").map(queue -> client.get(queue).deliveryTag()))
                .containsExactly(1L, 2L, 3L);
        client.call(new Request.Settle(2, true, Request.AckType.ACK), Event.Done.class);

        assertThat(client.refusalOf(new Request.Settle(1, false, Request.AckType.ACK)))
                .isEqualTo("406 unknown delivery tag 1");
        assertThat(Stream.of("a", "b", "c").map(node.connect()::queuedCount)).containsExactly(0L, 1L, 0L);
    }

    @Test
    void aChannelsPrefetchHoldsAcrossShardsAndLeavesNoneOut() {
        IntStream.range(0, 3).forEach(i -> client.sendAndRun(publishTo("amq.fanout", "")));
        client.call(new Request.SetPrefetch(2, true));
        Stream.of("a", "b", "c").forEach(client::consume);

        List<String> consumers = new ArrayList<>();
        for (int acked = 0; acked < 9; ) {
            client.take(Event.Delivered.class).forEach(delivery -> consumers.add(delivery.consumerTag()));
            assertThat(consumers).hasSize(Math.min(acked + 2, 9));
            client.settle(++acked, Request.AckType.ACK);
        }

        assertThat(consumers.subList(0, 6)).contains("a", "b", "c");
    }

    @Test
    void consumersOfOneQueueTakeTurnsUnderAChannelsPrefetch() {
        client.call(new Request.SetPrefetch(1, true));
        Stream.of("first", "second")
                .forEach(tag -> client.call(new Request.Consume("b", tag, false, false, FieldTable.EMPTY)));
        IntStream.range(0, 4).forEach(i -> client.publish("b", "m"));

        List<String> consumers = new ArrayList<>();
        for (int tag = 1; tag <= 4; tag++) {
            client.take(Event.Delivered.class).forEach(delivery -> consumers.add(delivery.consumerTag()));
            client.settle(tag, Request.AckType.ACK);
        }

        assertThat(consumers).containsExactlyInAnyOrder("first", "first", "second", "second");
    }

    @Test
    void aConsumerTagThatIsInUseOnAnotherShardIsRefused() {
        client.consume("b");

        assertThat(client.refusalOf(new Request.Consume("c", "b", false, false, FieldTable.EMPTY)))
                .startsWith("530");
    }

    @Test
    void aMessageWhoseTimeHasPassedIsNotOvertaken() {
        Message due = TestMessages.message("amq.fanout", "", "first", table("x-deliver-at", 1000L));
        Message plain = TestMessages.message("amq.fanout", "", "second", FieldTable.EMPTY);

        client.send(List.of(new Request.Publish(due, false), new Request.Publish(plain, false)));
        node.runUntilIdle();

        assertThat(client.drain("c")).containsExactly("first", "second");
    }

    @Test
    void theAlternateExchangeGetsWhatQueuesOnTwoShardsWouldHaveHadBeforeTheirConsumersLeft() {
        declareWithAlternate();
        for (String queue : List.of("t0", "t1", "t2")) {
            client.call(new Request.DeclareQueue(new QueueDeclaration(queue, true, false, true, FieldTable.EMPTY)));
            client.bind("x", queue, "", FieldTable.EMPTY);
            client.consume(queue);
        }

        client.send(List.of(
                new Request.Cancel("t0"), new Request.Cancel("t1"), new Request.Cancel("t2"), publishTo("x", "")));
        node.runUntilIdle();

        assertThat(client.drain("c")).hasSize(1);
    }

    @Test
    void theAlternateExchangeGetsWhatTheRouterSendsToAQueueThatHasExpired() {
        declareWithAlternate();
        client.declare("filler");
        client.declare("brief", table("x-expires", 1000));
        client.bind("x", "brief", "", FieldTable.EMPTY);
        node.setStalled(Shards.METADATA, true);
        node.advanceMillis(2000);

        client.send(List.of(publishTo("x", "")));
        node.runUntilIdle();
        node.setStalled(Shards.METADATA, false);
        node.runUntilIdle();

        assertThat(client.drain("c")).hasSize(1);
    }

    @Test
    void aLostConnectionSendsNothingAfterItsDisconnect() {
        IntStream.range(0, 10).forEach(i -> client.sendAndRun(publishTo("amq.fanout", "")));
        int before = node.routedPeerCount();
        TestClient leaving = node.connect();
        leaving.call(new Request.SetPrefetch(2, true));
        Stream.of("b", "c").forEach(leaving::consume);

        leaving.send(List.of(new Request.Settle(2, true, Request.AckType.ACK)));
        leaving.loseConnection();
        node.runUntilIdle();

        assertThat(node.routedPeerCount()).isEqualTo(before);
    }

    private void declareWithAlternate() {
        client.declareExchange("x", ExchangeType.FANOUT, table("alternate-exchange", "amq.fanout"));
    }

    @Test
    void aRefusalOnOneShardClosesTheChannelOnAll() {
        client.publish("b", "held");
        client.get("b");

        assertThat(client.refusalOf(
                        new Request.DeclareQueue(new QueueDeclaration("c", false, false, false, FieldTable.EMPTY))))
                .startsWith("406");

        assertThat(node.connect().drain("b")).containsExactly("held");
    }

    @Test
    void anEmptyNameIsTheLastDeclaredQueueOnAnyShard() {
        client.publish("c", "one");
        client.declare("c");

        client.call(
                new Request.Bind(new Binding("amq.direct", BindingDestination.queue(""), "", FieldTable.EMPTY)),
                Event.Done.class);
        client.sendAndRun(publishTo("amq.direct", "c"));

        assertThat(client.call(new Request.PurgeQueue(""))).isEqualTo(new Event.Removed(2));
    }

    @Test
    void aQueueThatHasDeletedItselfCanBeDeclaredAnewAtOnce() {
        client.declare("filler");
        client.call(new Request.DeclareQueue(new QueueDeclaration("temporary", true, false, true, FieldTable.EMPTY)));
        client.consume("temporary");

        client.send(List.of(
                new Request.Cancel("temporary"),
                new Request.DeclareQueue(
                        new QueueDeclaration("temporary", true, false, false, table("x-max-length", 5))),
                publishTo("", "temporary")));
        node.runUntilIdle();

        assertThat(client.take(Event.Refused.class)).isEmpty();
        assertThat(client.queuedCount("temporary")).isOne();
    }

    @Test
    void aRequestOnOneShardIsAnsweredToItsDirectReplyConsumerOnAnother() {
        client.call(new Request.Consume(DirectReplies.QUEUE, "replies", true, false, FieldTable.EMPTY));
        MessageProperties asking = MessageProperties.NONE.with(MessageProperty.REPLY_TO, DirectReplies.QUEUE);
        client.publish(Message.of("", "c", asking, new byte[0]));
        TestClient server = node.connect();
        server.call(new Request.SelectTransactions());

        Event.Got request = server.get("c");
        server.settle(request.deliveryTag(), Request.AckType.ACK);
        server.publish(request.message().properties().text(MessageProperty.REPLY_TO), "answer");
        server.call(new Request.Commit(), Event.Done.class);

        assertThat(client.received()).containsExactly("answer");
    }

    @Test
    void theFirstDeadLetterOfAQueueOnAnotherShardGetsItsDeadQueueThere() {
        client.declare("filler");
        client.declare("work", table("x-delivery-limit", 0));
        client.publish("work", "poison");

        client.settle(client.get("work").deliveryTag(), Request.AckType.NACK_REQUEUE);

        assertThat(client.drain("work.dead")).containsExactly("poison");
        assertThat(node.shardOf("work.dead")).isEqualTo(node.shardOf("work")).isOne();
    }

    @Test
    void aDeadLetterOnAnotherShardHoldsItsKeyUntilItIsRedrivenAndGoesFirst() {
        client.declare(
                "work",
                table("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "c", "x-order-on-dead", "block"));
        Stream.of("first", "second").forEach(body -> client.publish("work", body, table(Message.ORDER_KEY, "k")));
        client.settle(client.get("work").deliveryTag(), Request.AckType.REJECT);
        node.takeDown(true);
        node.start();
        TestClient operator = node.connect();
        operator.call(new Request.Get("work", false), Event.NothingToGet.class);

        operator.consume("c", table("x-receipts", true));
        String receipt = operator.receive("first").message().headers().text(Event.RECEIPT_HEADER);
        operator.control("redrive", table(Event.RECEIPT_HEADER, receipt));

        assertThat(operator.drain("work")).containsExactly("first", "second");
    }

    @Test
    void aRevokedPermissionClosesAConsumerOnAnotherShard() {
        node.ask(0, admin -> admin.accounts().save(new User("shop", PasswordHash.NONE, List.of())));
        node.ask(0, admin -> admin.accounts().grant(Permission.full("shop", SimulatedEngine.HOST)));
        TestClient shop = node.connect(
                new Request.Connect("shop", SimulatedEngine.HOST, true, SimulatedEngine.LOGIN.origin(), false));
        shop.consume("c");

        node.ask(0, admin -> admin.accounts().revoke("shop", SimulatedEngine.HOST));

        assertThat(shop.take(Event.Refused.class))
                .singleElement()
                .extracting(it -> it.refusal().code())
                .isEqualTo(ReplyCode.ACCESS_REFUSED);
    }

    @Test
    void aDeletedHostTakesItsQueuesOnEveryShard() {
        client.publish("c", "gone");

        node.ask(0, admin -> admin.hosts().delete(SimulatedEngine.HOST));
        node.ask(0, admin -> admin.hosts().create(SimulatedEngine.HOST));

        assertThat(client.take(Event.Refused.class)).hasSize(1);
        assertThat(node.connect().refusalOf(new Request.InspectQueue("c"))).startsWith("404");
        List<QueueView> left = node.ask(2, admin -> admin.views().queuesFrom(0));
        assertThat(left).isEmpty();
    }

    @Test
    void aConnectionFromBeforeTheSecondShardKeepsAllThatItHas() {
        SimulatedShards grown = SimulatedShards.started(1);
        TestClient old = grown.connect();
        old.declare("old");
        old.call(new Request.SelectConfirms());
        old.call(new Request.SetPrefetch(1, true));
        old.consume("old");
        old.sendAndRun(publishTo("", "old"));
        Event.Delivered held = old.receive("");

        grown.growTo(2);
        old.declare("new");
        old.consume("new");
        old.sendAndRun(publishTo("", "new"));

        assertThat(grown.shardOf("new")).isOne();
        assertThat(old.take(Event.Confirmed.class))
                .extracting(Event.Confirmed::sequence)
                .containsExactly(1L, 2L);
        assertThat(old.received()).isEmpty();
        old.settle(held.deliveryTag(), Request.AckType.ACK);
        assertThat(old.receive(""))
                .extracting(Event.Delivered::consumerTag, Event.Delivered::deliveryTag)
                .containsExactly("new", 2L);
    }

    private static Request publishTo(String exchange, String routingKey) {
        return new Request.Publish(Message.of(exchange, routingKey, MessageProperties.NONE, new byte[0]), false);
    }
}
