package dev.waypost.broker;

import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.history.trace.BrokerAccess;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Gives history's threads, which may block, access to the engine. */
final class BlockingEngineAccess implements BrokerAccess {
    private final BrokerContext context;

    BlockingEngineAccess(BrokerContext context) {
        this.context = context;
    }

    @Override
    public <T> T callEngine(Function<AdminApi, T> work) {
        try {
            return context.ask(work).join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof Refusal refusal ? refusal : failure;
        }
    }

    @Override
    public WorkMemory memory() {
        return context.budgets().memory();
    }

    @Override
    public long nowMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public boolean hasDiskAlarm() {
        return context.hasDiskAlarm();
    }

    @Override
    public boolean isRunning() {
        return context.isRunning();
    }
}
