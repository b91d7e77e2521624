package dev.waypost.broker;

import dev.waypost.engine.Engine;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.view.QueueView;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** What {@code waypost-bus-test} needs of a broker: to move its clock, to see whether it has work, and to empty it. */
public final class TestControl {
    private final EngineThread engineThread;
    private final Backstage backstage;

    TestControl(EngineThread engineThread, Backstage backstage) {
        this.engineThread = engineThread;
        this.backstage = backstage;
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
        return engineThread.clockLeadMillis();
    }

    public void advanceClock(long millis) {
        engineThread.advanceClock(millis);
    }

    public Activity activity() {
        return ask((engine, office) -> new Activity(
                queuesOf(office)
                        .filter(TestControl::isBusy)
                        .map(QueueView::name)
                        .toList(),
                queuesOf(office)
                        .filter(queue -> queue.ready() > 0 && queue.consumers() == 0)
                        .map(QueueView::name)
                        .toList(),
                engine.nextTimerAtMillis()));
    }

    public void purgeQueues() {
        var unused = ask((engine, office) -> {
            office.queues().from(0).toList().forEach(office.queues()::purge);
            return true;
        });
    }

    private static boolean isBusy(QueueView queue) {
        return queue.unacked() > 0 || (queue.ready() > 0 && queue.consumers() > 0);
    }

    private static Stream<QueueView> queuesOf(Office office) {
        return Stream.iterate(
                        office.views().queuesFrom(0),
                        slice -> !slice.isEmpty(),
                        slice -> office.views()
                                .queuesFrom(slice.get(slice.size() - 1).id() + 1))
                .flatMap(List::stream);
    }

    private <T> T ask(BiFunction<Engine, Office, T> work) {
        CompletableFuture<T> answer = backstage.promise();
        engineThread.withEngine(engine -> engine.ask(office -> work.apply(engine, office), answer));
        return answer.join();
    }
}
