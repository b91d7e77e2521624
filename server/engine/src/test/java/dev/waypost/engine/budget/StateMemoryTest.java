package dev.waypost.engine.budget;

import static dev.waypost.engine.harness.Samples.message;
import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.alarm.Alarm;
import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.harness.Limits;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.message.Message;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class StateMemoryTest {
    private static final long LIMIT = 100_000;

    private final TestBroker broker = TestBroker.started();

    @BeforeEach
    void limitMemory() {
        broker.restartWith(new Limits().stateBytes(LIMIT).build());
        Growth.setUp(broker.connect());
        Growth.setUp(broker.connectTo("other"));
    }

    @ParameterizedTest
    @EnumSource
    void growthIsRefusedByNameAndLeavesRoomForAnotherHost(Growth growth) {
        assertThat(growth.untilRefused(broker.connect())).contains("max-state-memory " + LIMIT, "vhost '/'");

        assertThat(usedBytes()).isBetween(LIMIT * 9 / 10, LIMIT);
        assertThat(alarms()).containsExactly(AlarmKind.MEMORY_BUDGET);
        assertThat(broker.connectTo("other").call(growth.request(0))).isNotInstanceOf(Event.Refused.class);
    }

    @ParameterizedTest
    @EnumSource
    void aRestartCountsTheSame(Growth growth) {
        growth.untilRefused(broker.connect());
        long before = usedBytes();

        broker.crash();
        assertThat(usedBytes()).isEqualTo(before);
        broker.restart();
        assertThat(usedBytes()).isEqualTo(before);
    }

    @Test
    void aFolderThatIsOverTheLimitOpensWorksAndShrinks() {
        Growth.BINDINGS.untilRefused(broker.connect());

        broker.restartWith(new Limits().stateBytes(LIMIT / 2).build());

        TestClient client = broker.connect();
        client.publish("plain", "keyed", table("x-order-key", "k"));
        assertThat(client.textOf(client.get("plain"))).isEqualTo("keyed");
        assertThat(broker.connect().refusalOf(Growth.QUEUES.request(0))).contains("max-state-memory");
        client.call(new Request.DeleteQueue("plain", false, false));
        assertThat(alarms()).isEmpty();
        client.declare("q0");
    }

    @Test
    void keysWaitForMemoryAndGoOnWhenOtherStateHasGone() {
        TestClient client = broker.connect();
        client.declare("keyed");
        Growth.BINDINGS.untilRefused(broker.connect());
        IntStream.range(0, 20).forEach(i -> client.publish("keyed", "m" + i, table("x-order-key", "k" + i)));

        client.consume("keyed");
        int atTheLimit = client.received().size();
        client.call(new Request.DeleteQueue("plain", false, false));
        broker.advanceMillis(1001);

        assertThat(atTheLimit).isBetween(1, 5);
        assertThat(client.received()).hasSize(20 - atTheLimit);
    }

    @Test
    void aDelayedMessageWhosePriorityHasNoRoomTakesTheNextLevelDown() {
        TestClient client = broker.connect();
        Message urgent = message("", "levels", "urgent", table("x-deliver-in", 1000));
        client.publish(urgent.with(urgent.properties().withPriority(255)));
        Growth.PRIORITIES.untilRefused(broker.connect());
        long before = usedBytes();

        broker.advanceMillis(1001);

        assertThat(usedBytes()).isEqualTo(before);
        assertThat(client.drain("levels").subList(0, 2)).containsExactly("", "urgent");
    }

    @ParameterizedTest
    @CsvSource({"IDS, max-dedup-ids", "DECISIONS, max-decisions", "CANCELLATIONS, max-cancellations"})
    void aHostThatFillsALimitOnIdsLeavesRoomForOthersAndForLaterOnes(Growth growth, String setting) {
        broker.restartWith(
                new Limits().dedupIds(40).decisions(40).cancellations(40).build());
        assertThat(growth.untilRefused(broker.connect())).contains(setting + " 40", "kept for other vhosts");
        growth.untilRefused(broker.connectTo("other"));

        TestClient newcomer = broker.connectTo("later");
        Growth.setUp(newcomer);
        newcomer.call(growth.request(0), Event.Done.class);
    }

    private long usedBytes() {
        return broker.ask(office -> office.hosts().memory().usedBytes());
    }

    private List<AlarmKind> alarms() {
        return broker.ask(
                office -> office.alarms().all().stream().map(Alarm::kind).toList());
    }
}
