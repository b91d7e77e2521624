package dev.waypost.engine.alarm;

import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.refusal.Refusal;
import org.jspecify.annotations.Nullable;

/** Raises an alarm while a virtual host is refused memory, since otherwise only its clients would know. */
public final class MemoryAlarm implements StateMemory.Listener {
    private final Alarms alarms;

    public MemoryAlarm(Alarms alarms) {
        this.alarms = alarms;
    }

    @Override
    public void refused(String host, Refusal refusal) {
        alarms.raise(
                AlarmKind.MEMORY_BUDGET,
                named(host),
                null,
                "The broker %s. Delete what is not needed, or give it a larger heap.".formatted(refusal.getMessage()));
    }

    @Override
    public void relieved(String host) {
        alarms.clear(AlarmKind.MEMORY_BUDGET, named(host), null);
    }

    private static @Nullable String named(String host) {
        return host.equals(StateMemory.NO_HOST) ? null : host;
    }
}
