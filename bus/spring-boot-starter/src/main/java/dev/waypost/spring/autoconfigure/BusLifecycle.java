package dev.waypost.spring.autoconfigure;

import java.util.List;
import org.springframework.context.SmartLifecycle;

/** Starts the buses once every bean is ready, and stops them before any bean is destroyed. */
final class BusLifecycle implements SmartLifecycle {
    /** The buses stop after Spring's executors and the web server, whose last work may still publish. */
    private static final int PHASE = Integer.MAX_VALUE / 2 - 1;

    private final BusRegistry buses;
    private volatile List<BusRegistry.ConfiguredBus> started = List.of();

    BusLifecycle(BusRegistry buses) {
        this.buses = buses;
    }

    @Override
    public void start() {
        var all = buses.all();
        for (var configured : all) {
            configured.database().checkTransactionManager();
            buses.scannerFor(configured).addTo(configured.bus());
            buses.unbind(configured);
        }
        PoolSizeCheck.warnIfTooSmall(all);
        all.forEach(configured -> configured.bus().start());
        started = all;
    }

    /** A handler may publish on a bus that has closed before its own. That message waits in its outbox. */
    @Override
    public void stop() {
        var stopping = started;
        started = List.of();
        stopping.forEach(configured -> configured.bus().close());
    }

    @Override
    public boolean isRunning() {
        return !started.isEmpty();
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    /** Overrides a method of Spring 7, whose tests would otherwise stop a cached context's bus and start it again. */
    public boolean isPauseable() {
        return false;
    }
}
