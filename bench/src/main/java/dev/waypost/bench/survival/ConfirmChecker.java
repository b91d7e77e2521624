package dev.waypost.bench.survival;

import com.rabbitmq.client.ConfirmListener;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.Violations;

/** Checks that a channel's publishes are confirmed once each, and in order. */
final class ConfirmChecker implements ConfirmListener {
    final StallMeter confirmed = new StallMeter();

    private final Violations violations;

    ConfirmChecker(Violations violations) {
        this.violations = violations;
    }

    @Override
    public void handleAck(long tag, boolean multiple) {
        long last = confirmed.count();
        violations.expect(
                Guarantee.CONFIRMED_ONCE_IN_ORDER,
                multiple ? tag > last : tag == last + 1,
                () -> "confirm %d came after %d".formatted(tag, last));
        confirmed.advanceTo(tag);
    }

    @Override
    public void handleNack(long tag, boolean multiple) {
        violations.add(Guarantee.CONFIRMED_ONCE_IN_ORDER, "publish %d was nacked".formatted(tag));
        confirmed.advanceTo(tag);
    }
}
