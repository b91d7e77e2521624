package dev.waypost.engine.runtime;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class StateMemoryTest {
    private static final long LIMIT = 100_000;

    private final SimulatedEngine broker = SimulatedEngine.started();

    @BeforeEach
    void limitMemory() {
        broker.restartWith(new EngineLimitsBuilder().stateBytes(LIMIT).build());
        StateGrowth.setUp(broker.connect());
        StateGrowth.setUp(broker.connectTo("other"));
    }

    @ParameterizedTest
    @EnumSource
    void growthIsRefusedByNameAndLeavesRoomForAnotherHost(StateGrowth growth) {
        assertThat(growth.untilRefused(broker.connect())).contains("max-state-memory " + LIMIT, "vhost '/'");

        assertThat(usedBytes()).isBetween(LIMIT * 9 / 10, LIMIT);
        assertThat(alarms()).containsExactly(AlarmKind.MEMORY_BUDGET);
        assertThat(broker.connectTo("other").call(growth.request(0))).isNotInstanceOf(Event.Refused.class);
    }

    @ParameterizedTest
    @EnumSource
    void aRestartCountsTheSame(StateGrowth growth) {
        growth.untilRefused(broker.connect());
        long before = usedBytes();

        broker.crash();
        assertThat(usedBytes()).isEqualTo(before);
        broker.restart();
        assertThat(usedBytes()).isEqualTo(before);
    }

    @Test
    void aFolderThatIsOverTheLimitOpensWorksAndShrinks() {
        StateGrowth.BINDINGS.untilRefused(broker.connect());

        broker.restartWith(new EngineLimitsBuilder().stateBytes(LIMIT / 2).build());

        TestClient client = broker.connect();
        client.publish("plain", "keyed", table("x-order-key", "k"));
        assertThat(client.textOf(client.get("plain"))).isEqualTo("keyed");
        assertThat(broker.connect().refusalOf(StateGrowth.QUEUES.request(0))).contains("max-state-memory");
        client.call(new Request.DeleteQueue("plain", false, false));
        assertThat(alarms()).isEmpty();
        client.declare("q0");
    }

    @Test
    void keysWaitForMemoryAndGoOnWhenOtherStateHasGone() {
        TestClient client = broker.connect();
        client.declare("keyed");
        StateGrowth.BINDINGS.untilRefused(broker.connect());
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
        StateGrowth.PRIORITIES.untilRefused(broker.connect());
        long before = usedBytes();

        broker.advanceMillis(1001);

        assertThat(usedBytes()).isEqualTo(before);
        assertThat(client.drain("levels").subList(0, 2)).containsExactly("", "urgent");
    }

    @ParameterizedTest
    @CsvSource({"IDS, max-dedup-ids", "DECISIONS, max-decisions", "CANCELLATIONS, max-cancellations"})
    void aHostThatFillsALimitOnIdsLeavesRoomForOthersAndForLaterOnes(StateGrowth growth, String setting) {
        broker.restartWith(new EngineLimitsBuilder()
                .dedupIds(40)
                .decisions(40)
                .cancellations(40)
                .build());
        assertThat(growth.untilRefused(broker.connect())).contains(setting + " 40", "kept for other vhosts");
        growth.untilRefused(broker.connectTo("other"));

        TestClient newcomer = broker.connectTo("later");
        StateGrowth.setUp(newcomer);
        newcomer.call(growth.request(0), Event.Done.class);
    }

    private long usedBytes() {
        return broker.ask(admin -> admin.hosts().memory().usedBytes());
    }

    private List<AlarmKind> alarms() {
        return broker.ask(
                admin -> admin.alarms().all().stream().map(Alarm::kind).toList());
    }
}
