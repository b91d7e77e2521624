package dev.waypost.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.Journal;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FeatureLevelTest {
    private final SimulatedEngine broker = SimulatedEngine.started();

    @Test
    void aFactAboveTheLevelIsRefusedAndNotRecorded() {
        Journal journal = broker.store().journal();
        FactRecorder recorder = new FactRecorder(journal);
        Fact fact = new Fact() {
            @Override
            public FactKind kind() {
                return Stream.of(FactKind.values())
                        .filter(kind -> kind.featureLevel() == 2)
                        .findFirst()
                        .orElseThrow();
            }

            @Override
            public void writeTo(Encoder out) {}
        };
        long before = journal.endAddress();

        assertThatThrownBy(() -> recorder.append(fact, true))
                .hasMessageContaining("needs feature level 2, and the cluster is at 1");
        assertThat(journal.endAddress()).isEqualTo(before);

        recorder.featureLevel().raiseTo(2);
        long raised = journal.endAddress();
        recorder.append(fact, true);
        assertThat(journal.endAddress()).isGreaterThan(raised);
    }

    @Test
    void theLevelNeverFalls() {
        FeatureLevel level = new FactRecorder(broker.store().journal()).featureLevel();
        level.raiseTo(2);

        level.raiseTo(1);

        assertThat(level.current()).isEqualTo(2);
    }

    @Test
    void everyKindHasALevelThatThisVersionFollows() {
        assertThat(FactKind.values()).allMatch(kind -> kind.featureLevel() <= FeatureLevels.MAX);
    }
}
