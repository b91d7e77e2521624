package dev.waypost.engine.feature.deadletter;

import static dev.waypost.engine.harness.TestMessages.table;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.queue.Queue;
import java.util.List;

abstract class DeadLetterFixture {
    final SimulatedEngine broker = SimulatedEngine.started();
    TestClient client = broker.connect();

    void declareBound(String exchange, String queue, FieldTable arguments) {
        client.declare(queue, arguments);
        client.bind(exchange, queue, "", FieldTable.EMPTY);
    }

    void declareDelayedFanout(String name) {
        client.declareExchange(name, ExchangeType.DELAYED, table("x-delayed-type", "fanout"));
    }

    void reject(String queue) {
        client.settle(client.get(queue).deliveryTag(), Request.AckType.REJECT);
    }

    void crash() {
        broker.crash();
        client = broker.connect();
    }

    List<AlarmKind> alarms() {
        return broker.ask(admin ->
                admin.alarms().all().stream().map(Alarm::kind).distinct().toList());
    }

    long queuedTotal() {
        return broker.ask(admin -> admin.messages().queues().all().stream()
                .mapToLong(Queue::queuedCount)
                .sum());
    }

    long deadLettersIn(String queue) {
        return broker.ask(admin ->
                admin.messages().queues().require(SimulatedEngine.HOST, queue).deadLetterCount());
    }
}
