package dev.waypost.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    private final StringWriter shown = new StringWriter();
    private long millis;

    @Test
    void shortWorkShowsNothing() {
        work(true, 900);
        assertThat(shown.toString()).isEmpty();
    }

    @Test
    void aLogGetsALineEveryFiveSeconds() {
        work(false, 12_000);
        assertThat(shown.toString().lines()).containsExactly("at 1000", "at 6000", "at 11000");
    }

    @Test
    void aPersonSeesOneLineThatIsWipedAtTheEnd() {
        work(true, 1300);
        assertThat(shown.toString()).isEqualTo("at 1000\r       \rat 1200\r       \r");
    }

    private void work(boolean interactive, long untilMillis) {
        try (ProgressLine progress = new ProgressLine(new PrintWriter(shown), interactive, () -> millis * 1_000_000)) {
            for (; millis <= untilMillis; millis += 100) {
                progress.update(() -> "at " + millis);
            }
        }
    }
}
