package dev.waypost.engine.api.budget;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlowWindowTest {
    @ParameterizedTest
    @CsvSource({"50, 500", "100, 1000"})
    void aWaitingSenderIsResumedOnceWhenEnoughIsReleased(int resumePercent, int heldAtResume) {
        FlowWindow window = new FlowWindow(MemoryAccount.unlimited(), 1000, resumePercent);
        window.reserve(999);
        assertThat(window.hasRoom()).isTrue();
        window.reserve(501);
        assertThat(window.hasRoom()).isFalse();

        assertThat(window.release(1500 - heldAtResume - 1)).isFalse();
        assertThat(window.release(1)).isTrue();
        assertThat(window.release(heldAtResume)).isFalse();
    }

    @Test
    void anUnlimitedWindowAlwaysHasRoom() {
        FlowWindow window = new FlowWindow(MemoryAccount.unlimited(), 1000, 50);
        window.reserve(Integer.MAX_VALUE);

        window.setMaxBytes(FlowWindow.UNLIMITED);

        assertThat(window.hasRoom()).isTrue();
    }
}
