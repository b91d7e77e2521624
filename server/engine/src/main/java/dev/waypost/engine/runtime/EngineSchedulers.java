package dev.waypost.engine.runtime;

import dev.waypost.store.journal.Journal;
import java.util.function.LongSupplier;

/** The work budget and the two schedulers, which together share out the time of the engine's thread. */
public record EngineSchedulers(WorkBudget budget, TurnScheduler scheduler, JobScheduler jobs, LongSupplier nanoClock) {
    /** The clock only has to count nanoseconds from any moment. */
    public static EngineSchedulers of(Journal journal, LongSupplier nanoClock) {
        WorkBudget budget = new WorkBudget(journal, nanoClock);
        TurnScheduler scheduler = new TurnScheduler(budget);
        return new EngineSchedulers(budget, scheduler, new JobScheduler(budget, scheduler), nanoClock);
    }
}
