package dev.waypost.broker;

import dev.waypost.engine.admin.Office;
import dev.waypost.engine.budget.WorkMemory;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.history.story.Desk;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Gives history's threads, which may block, access to the engine. */
final class BackstageDesk implements Desk {
    private final Backstage backstage;

    BackstageDesk(Backstage backstage) {
        this.backstage = backstage;
    }

    @Override
    public <T> T ask(Function<Office, T> work) {
        try {
            return backstage.ask(work).join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof Refusal refusal ? refusal : failure;
        }
    }

    @Override
    public WorkMemory memory() {
        return backstage.budgets().memory();
    }

    @Override
    public long nowMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public boolean hasDiskAlarm() {
        return backstage.hasDiskAlarm();
    }

    @Override
    public boolean isRunning() {
        return backstage.isRunning();
    }
}
