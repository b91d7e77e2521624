package dev.waypost.engine;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.AlarmRegistry;
import dev.waypost.engine.runtime.StateMemory;
import org.jspecify.annotations.Nullable;

/** Raises an alarm while a virtual host is refused memory, since otherwise only its clients would know. */
record MemoryAlarm(AlarmRegistry alarms) implements StateMemory.Listener {
    @Override
    public void refused(String host, Refusal refusal) {
        alarms.raise(
                AlarmKind.MEMORY_BUDGET,
                hostOrNull(host),
                null,
                "The broker %s. Delete what is not needed, or give it a larger heap.".formatted(refusal.getMessage()));
    }

    @Override
    public void relieved(String host) {
        alarms.clear(AlarmKind.MEMORY_BUDGET, hostOrNull(host), null);
    }

    private static @Nullable String hostOrNull(String host) {
        return host.equals(StateMemory.NO_HOST) ? null : host;
    }
}
