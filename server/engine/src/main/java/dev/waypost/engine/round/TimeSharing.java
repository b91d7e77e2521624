package dev.waypost.engine.round;

import dev.waypost.store.journal.Journal;
import java.util.function.LongSupplier;

/** The work budget and the two schedulers, which together share out the time of the engine's thread. */
public record TimeSharing(WorkBudget budget, Scheduler scheduler, Jobs jobs) {
    /** The clock only has to count nanoseconds from any moment. */
    public static TimeSharing of(Journal journal, LongSupplier nanoClock) {
        WorkBudget budget = new WorkBudget(journal, nanoClock);
        Scheduler scheduler = new Scheduler(budget);
        return new TimeSharing(budget, scheduler, new Jobs(budget, scheduler));
    }
}
