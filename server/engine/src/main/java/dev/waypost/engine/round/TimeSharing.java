package dev.waypost.engine.round;

import dev.waypost.store.journal.Journal;
import java.util.function.LongSupplier;

/** The three parts that share the engine's time. */
public record TimeSharing(WorkBudget budget, Scheduler scheduler, Jobs jobs) {
    /** The clock only has to count nanoseconds from any moment. */
    public static TimeSharing of(Journal journal, LongSupplier nanoClock) {
        WorkBudget budget = new WorkBudget(journal, nanoClock);
        Scheduler scheduler = new Scheduler(budget);
        return new TimeSharing(budget, scheduler, new Jobs(budget, scheduler));
    }
}
