package dev.waypost.history.story;

import dev.waypost.engine.admin.Office;
import dev.waypost.engine.budget.WorkMemory;
import java.util.function.Function;

/** What history needs of the running broker. */
public interface Desk {
    /** Runs work on the engine's thread, and waits until its facts are durable. Rethrows the work's {@link Refusal}. */
    <T> T ask(Function<Office, T> work);

    WorkMemory memory();

    long nowMillis();

    boolean hasDiskAlarm();

    boolean isRunning();
}
