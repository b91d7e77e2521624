package dev.waypost.engine.feature.damage;

import static dev.waypost.engine.api.view.AlarmKind.DAMAGED_MESSAGE;
import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.harness.TestMessages;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MessageQuarantineTest extends DamageFixture {
    private static final String QUARANTINE = "amq.damaged.orders";

    @Test
    void aDamagedMessagesNeighboursAreDeliveredAndItsKeyIsHeldAcrossRestartsUntilItIsPurged() {
        publishAroundADamagedMessage();

        assertThat(consumeAll("orders")).containsExactly("before", "other key");
        for (Runnable again : List.<Runnable>of(() -> {}, broker::restart, broker::crash)) {
            again.run();
            broker.runUntilIdle();
            assertThat(alarms(DAMAGED_MESSAGE)).singleElement().satisfies(alarm -> {
                assertThat(alarm.queue()).isEqualTo("orders");
                assertThat(alarm.text()).contains("id 'm2'", QUARANTINE, "order key");
            });
        }
        client = broker.connect();
        assertThat(consumeAll("orders")).isEmpty();

        client.call(new Request.PurgeQueue(QUARANTINE));
        assertThat(client.received()).containsExactly("same key");
        assertThat(alarms(DAMAGED_MESSAGE)).isEmpty();
    }

    @Test
    void aQuarantinedMessageGoesBackFirstOfItsKeyOnceItCanBeReadAgain() {
        publishAroundADamagedMessage();
        consumeAll("orders");

        restartAfter(() -> flip("the victim"));

        assertThat(consumeAll("orders")).containsExactly("the victim", "same key");
        assertThat(alarms(DAMAGED_MESSAGE)).isEmpty();
    }

    @Test
    void aGetSkipsADamagedMessageAndCannotTakeItFromQuarantine() {
        client.publish("orders", "the victim");
        client.publish("orders", "after");
        restartAfter(() -> flip("the victim"));

        assertThat(client.textOf(client.get("orders"))).isEqualTo("after");
        assertThat(client.refusalOf(new Request.Get(QUARANTINE, true))).contains("406", "holds damaged messages");
    }

    @Test
    void damageIsFoundBeforeAnybodyAsksForTheMessage() {
        client.publish("orders", "the victim");
        passSeconds(30);
        flip("the victim");

        passSeconds(180);

        assertThat(alarms(DAMAGED_MESSAGE)).map(Alarm::queue).containsExactly("orders");
    }

    @Test
    void aDamagedMessageHoldsUpNoOtherDeadLetter() {
        client.declare(
                "ttl",
                table("x-message-ttl", 1000, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "orders"));
        client.publish("ttl", "the victim");
        client.publish("ttl", "after");
        restartAfter(() -> flip("the victim"));

        passSeconds(2);

        assertThat(client.drain("orders")).containsExactly("after");
        assertThat(client.queuedCount("amq.damaged.ttl")).isOne();
    }

    @Test
    void aDamagedMessageHoldsUpNoOtherDelayedMessageAndIsRoutedOnceItCanBeRead() {
        client.publish("orders", "the victim", table("x-deliver-in", 1000));
        client.publish("orders", "after", table("x-deliver-in", 1500));
        restartAfter(() -> flip("the victim"));

        passSeconds(2);
        assertThat(client.drain("orders")).containsExactly("after");
        assertThat(client.queuedCount("amq.damaged")).isOne();

        restartAfter(() -> flip("the victim"));
        assertThat(client.drain("orders")).containsExactly("the victim");
    }

    @Test
    void aRedriveOfADeadLetterThatIsDamagedWhileUnackedIsRefused() {
        client.declare("work", table("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "orders"));
        client.publish("work", "rejected");
        client.settle(client.get("work").deliveryTag(), Request.AckType.REJECT);
        client.consume("orders", table("x-receipts", true));
        Event.Delivered letter = client.receive("rejected");
        IntStream.range(0, 10).forEach(i -> client.publish("work", "n".repeat(1000)));
        flip("x-first-death-queue");

        FieldTable receipt = table("x-receipt", letter.message().headers().text("x-receipt"));
        assertThat(broker.connect()
                        .refusalOf(new Request.Publish(
                                TestMessages.message("waypost.control", "redrive", "", receipt), false)))
                .contains("406", "damaged");
    }

    @Test
    void afterDamageALargeDeadLetterAndALargeNextMessageAreBothVerifiedAndDelivered() {
        publishAroundADamagedMessage();
        consumeAll("orders");
        client.declare("dead");
        client.declare("large", table("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
        for (int i = 0; i < 2; i++) {
            client.sendAndRun(new Request.BodyPart(ByteBuffer.wrap(new byte[10])));
            client.publish("large", "");
        }
        client = broker.connect();
        client.call(new Request.SetPrefetch(1, false));
        client.consume("large");
        long tag = client.take(Event.Delivered.class).get(0).deliveryTag();

        client.settle(tag, Request.AckType.REJECT);

        assertThat(client.take(Event.Delivered.class)).hasSize(1);
        assertThat(client.queuedCount("dead")).isOne();
    }

    private void publishAroundADamagedMessage() {
        client.publish(messageWithId("m1", "orders", "before", table("x-order-key", "a")));
        client.publish(messageWithId("m2", "orders", "the victim", table("x-order-key", "a")));
        client.publish(messageWithId("m3", "orders", "same key", table("x-order-key", "a")));
        client.publish(messageWithId("m4", "orders", "other key", table("x-order-key", "b")));
        restartAfter(() -> flip("the victim"));
    }
}
