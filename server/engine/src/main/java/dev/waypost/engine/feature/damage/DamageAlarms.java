package dev.waypost.engine.feature.damage;

import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.AlarmRegistry;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.FileFault;
import java.util.concurrent.Executor;

/** Raises alarms for the damage that the store's threads find, and ends them when it is repaired. */
record DamageAlarms(Executor engineThread, QueueRegistry queues, MessageQuarantine messages, AlarmRegistry alarms)
        implements DamageLog.Listener {

    @Override
    public void fileDamaged(FileFault fault) {
        engineThread.execute(() -> alarms.raise(AlarmKind.DAMAGED_FILE, null, null, fault.message()));
    }

    @Override
    public void allRepaired() {
        engineThread.execute(() -> {
            alarms.clear(AlarmKind.DAMAGED_FILE, null, null);
            messages.allRepaired();
        });
    }

    @Override
    public void messageDamaged(long indexId, long address) {
        engineThread.execute(() -> {
            Queue queue = queues.findByIndex(indexId);
            if (queue != null || indexId < 0) {
                messages.warnAhead(queue, address);
            }
        });
    }
}
