package dev.waypost;

import dev.waypost.broker.Broker;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.view.QueueView;
import java.util.ArrayList;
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
        List<String> busy = new ArrayList<>();
        List<String> unconsumed = new ArrayList<>();
        long nextTimerAtMillis = Long.MAX_VALUE;
        for (int shard = 0; shard < broker.context().shardCount(); shard++) {
            nextTimerAtMillis = Math.min(nextTimerAtMillis, broker.ask(shard, (engine, admin) -> {
                queuesOf(admin).filter(TestControl::isBusy).map(QueueView::name).forEach(busy::add);
                queuesOf(admin)
                        .filter(queue -> queue.ready() > 0 && queue.consumers() == 0)
                        .map(QueueView::name)
                        .forEach(unconsumed::add);
                return engine.nextTimerAtMillis();
            }));
        }
        return new Activity(List.copyOf(busy), List.copyOf(unconsumed), nextTimerAtMillis);
    }

    public void purgeQueues() {
        for (int shard = 0; shard < broker.context().shardCount(); shard++) {
            var unused = broker.ask(shard, (engine, admin) -> {
                admin.messages().purgeAllQueues();
                return true;
            });
        }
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
