package dev.waypost.engine.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.harness.SimulatedEngine;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartupSettingRegistryTest {
    private final SimulatedEngine broker = SimulatedEngine.started();

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "all nodes start with one value, a=1 b=1 c=1 b=1, a=1",
        "a rolling change, a=1 b=1 a=2 b=1 b=2 a=2, a=1 a=2",
        "a node follows two changes late, a=1 b=1 a=2 a=3 b=2 b=3, a=1 a=2 a=3",
        "a rollback, a=1 b=1 a=2 b=2 a=1 b=2 b=1, a=1 a=2 a=1",
        "a new node with an old value, a=1 a=2 d=1 d=2, a=1 a=2",
        "nodes that keep different values, a=1 b=2 a=1 b=2, a=1 b=2"
    })
    void onlyAChangeIsApplied(String story, String starts, String applied) {
        assertThat(Stream.of(starts.split(" ")).filter(this::isAppliedAt)).containsExactly(applied.split(" "));
    }

    @Test
    void aNodesValueIsRememberedThroughManyChangesOfOthersAndARestart() {
        isAppliedAt("a=old");
        IntStream.range(0, 100).forEach(i -> isAppliedAt("b=" + i));

        broker.restart();

        assertThat(isAppliedAt("a=old")).isFalse();
        assertThat(isAppliedAt("b=99")).isFalse();
        assertThat(isAppliedAt("c=0")).as("forgotten").isTrue();
    }

    private boolean isAppliedAt(String start) {
        String node = start.substring(0, 1);
        String digest = start.substring(2);
        return broker.ask(admin -> {
            boolean isNew = admin.startupSettings().isNew("definitions", node, digest);
            admin.startupSettings().record("definitions", node, digest);
            return isNew;
        });
    }
}
