package dev.waypost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** The kill test is only as good as its audit. */
class DeliveryAuditTest {
    private final DeliveryAudit audit = new DeliveryAudit();
    private final DeliveryAudit.Series series = audit.newSeries();
    private final byte[] first = series.nextBody();
    private final byte[] second = series.nextBody();

    @Test
    void findsAConfirmedMessageThatNeverCame() {
        series.confirmed(2, true);
        audit.delivered(second, false);
        assertThat(audit.violations()).containsExactly("lost: 1 of series 0, from 0");
    }

    @Test
    void findsOvertakingRepeatingAlteringAndInventing() {
        audit.delivered(second, false);
        audit.delivered(first, false);
        audit.delivered(first, false);
        audit.delivered(Arrays.copyOf(first, first.length + 1), true);
        audit.delivered(new byte[] {0, 0, 0, 0, 0, 0, 0, 2}, false);
        assertThat(audit.violations())
                .map(violation -> violation.split(":", 2)[0])
                .containsExactly("out of order", "repeated without the redelivered flag", "altered", "invented");
    }
}
