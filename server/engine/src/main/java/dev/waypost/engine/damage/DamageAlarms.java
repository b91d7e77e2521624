package dev.waypost.engine.damage;

import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Fault;
import java.util.concurrent.Executor;

/** Raises alarms for the damage that the store's threads find. */
record DamageAlarms(Executor engineThread, Queues queues, DamagedMessages messages, Alarms alarms)
        implements DamageLog.Listener {

    @Override
    public void fileDamaged(Fault fault) {
        engineThread.execute(() -> alarms.raise(AlarmKind.DAMAGED_FILE, null, null, fault.sentence()));
    }

    @Override
    public void messageDamaged(long indexId, long address) {
        engineThread.execute(() -> {
            Queue queue = queues.findByIndex(indexId);
            if (queue != null || indexId < 0) {
                messages.foresee(queue, address);
            }
        });
    }
}
