package dev.waypost.engine.feature.damage;

import dev.waypost.engine.api.view.Alarm;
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
    public void fileRepaired(boolean wasTheLast) {
        engineThread.execute(() -> {
            if (wasTheLast) {
                alarms.clear(AlarmKind.DAMAGED_FILE, null, null);
                alarms.clear(AlarmKind.DAMAGED_MESSAGE, null, null);
            }
            alarms.all().stream()
                    .filter(alarm -> alarm.kind() == AlarmKind.DAMAGED_MESSAGE)
                    .forEach(alarm -> review(alarm, wasTheLast));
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

    /** An alarm for a queue without a message set aside is only a warning, and ends with the damage. */
    private void review(Alarm alarm, boolean isAllRepaired) {
        Queue queue = alarm.host() == null || alarm.queue() == null ? null : queues.find(alarm.host(), alarm.queue());
        if (queue != null && !messages.recheckSoon(queue) && isAllRepaired) {
            alarms.dismiss(alarm);
        }
    }
}
