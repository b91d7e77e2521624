package dev.waypost.engine.deadletter;

import static dev.waypost.engine.harness.Samples.table;

import dev.waypost.engine.alarm.Alarm;
import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.queue.Queue;
import java.util.List;

abstract class DeadLetterFixture {
    final TestBroker broker = TestBroker.started();
    TestClient client = broker.connect();

    void declareBound(String exchange, String queue, FieldTable arguments) {
        client.declare(queue, arguments);
        client.bind(exchange, queue, "", FieldTable.EMPTY);
    }

    void declareDelayedFanout(String name) {
        client.declareExchange(name, ExchangeType.DELAYED, table("x-delayed-type", "fanout"));
    }

    void reject(String queue) {
        client.settle(client.get(queue).deliveryTag(), Request.Verdict.REJECT);
    }

    void crash() {
        broker.crash();
        client = broker.connect();
    }

    List<AlarmKind> alarms() {
        return broker.ask(office ->
                office.alarms().all().stream().map(Alarm::kind).distinct().toList());
    }

    long queuedInAll() {
        return broker.ask(office ->
                office.queues().all().stream().mapToLong(Queue::queuedCount).sum());
    }

    long deadLettersIn(String queue) {
        return broker.ask(
                office -> office.queues().require(TestBroker.HOST, queue).deadLetterCount());
    }
}
