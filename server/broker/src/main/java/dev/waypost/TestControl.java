package dev.waypost;

import dev.waypost.broker.Broker;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.view.QueueView;
import java.util.List;
import java.util.stream.Stream;

/** Lets a test move a broker's clock, see whether the broker has work, and empty its queues. */
public final class TestControl {
    private final Broker broker;

    TestControl(Broker broker) {
        this.broker = broker;
    }

    /**
     * A broker's work at one moment.
     *
     * @param busyQueues those with a message that a consumer holds or is about to get
     * @param unconsumedQueues those with ready messages and no consumer
     * @param nextTimerAtMillis by the broker's clock; {@code Long.MAX_VALUE} if nothing waits
     */
    public record Activity(List<String> busyQueues, List<String> unconsumedQueues, long nextTimerAtMillis) {}

    /** How far the broker's clock is ahead of the system's. */
    public long clockLeadMillis() {
        return broker.clockLeadMillis();
    }

    /** Delays, retries, times to live and consumer timeouts end that much sooner. A restart sets the clock back. */
    public void advanceClock(long millis) {
        if (millis < 0) {
            throw new IllegalArgumentException("the clock only moves forward, not by " + millis + " ms");
        }
        broker.advanceClock(millis);
    }

    public Activity activity() {
        return broker.ask((engine, admin) -> new Activity(
                queuesOf(admin).filter(TestControl::isBusy).map(QueueView::name).toList(),
                queuesOf(admin)
                        .filter(queue -> queue.ready() > 0 && queue.consumers() == 0)
                        .map(QueueView::name)
                        .toList(),
                engine.nextTimerAtMillis()));
    }

    public void purgeQueues() {
        var unused = broker.ask((engine, admin) -> {
            admin.messages().purgeAllQueues();
            return true;
        });
    }

    private static boolean isBusy(QueueView queue) {
        return queue.unacked() > 0 || (queue.ready() > 0 && queue.consumers() > 0);
    }

    private static Stream<QueueView> queuesOf(AdminApi admin) {
        return Stream.iterate(
                        admin.views().queuesFrom(0),
                        slice -> !slice.isEmpty(),
                        slice -> admin.views()
                                .queuesFrom(slice.get(slice.size() - 1).id() + 1))
                .flatMap(List::stream);
    }
}
