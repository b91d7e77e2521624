package dev.waypost.cluster.raft;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.simulated.SimulatedDisk;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** A simulated disk that many threads may use, and whose syncs can be held. */
final class SharedDisk {
    private final SimulatedDisk simulated;
    private boolean holdsSyncs;

    final Disk disk;

    SharedDisk(long seed) {
        simulated = new SimulatedDisk(seed);
        disk = guard(Disk.class, simulated);
    }

    synchronized void holdSyncs(boolean holds) {
        holdsSyncs = holds;
        notifyAll();
    }

    /** Nothing is written from now on. */
    synchronized void losePower() {
        simulated.failAfter(0);
        holdSyncs(false);
    }

    /** All that was not synced is gone: bytes, lengths and names. */
    synchronized void restorePower() {
        simulated.crash(0);
    }

    private <T> T guard(Class<T> type, T target) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.isDefault()) {
                        return InvocationHandler.invokeDefault(proxy, method, arguments);
                    }
                    synchronized (this) {
                        while (holdsSyncs && method.getName().startsWith("sync")) {
                            wait();
                        }
                        try {
                            Object result = method.invoke(target, arguments);
                            return result instanceof DiskFile file ? guard(DiskFile.class, file) : result;
                        } catch (InvocationTargetException failed) {
                            throw failed.getCause();
                        }
                    }
                }));
    }
}
