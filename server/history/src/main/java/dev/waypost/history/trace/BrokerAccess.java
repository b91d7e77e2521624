package dev.waypost.history.trace;

import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.budget.WorkMemory;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What history needs of the running broker. */
public interface BrokerAccess {
    /** Runs work on the engine's thread, and waits until its facts are durable. Rethrows the work's {@link Refusal}. */
    <T> T callEngine(Function<AdminApi, T> work);

    WorkMemory memory();

    long nowMillis();

    /** Why publishers are blocked, or null. */
    @Nullable
    String blockedReason();

    boolean isRunning();
}
