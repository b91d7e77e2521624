package dev.waypost.store.disk;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Collects the damage that a running store finds and survives, and logs it once for each file. A file stays listed
 * until it has been repaired. Thread-safe.
 */
public final class DamageLog {
    private static final Logger LOG = LoggerFactory.getLogger(DamageLog.class);

    private final Map<String, FileFault> firstByFile = new ConcurrentHashMap<>();
    private volatile @Nullable Listener listener;
    private volatile boolean hasNewFiles;

    /** Sets the listener, and tells it of the faults found so far. */
    public void listen(Listener newListener) {
        listener = newListener;
        firstByFile.values().forEach(newListener::fileDamaged);
    }

    public void stopListening() {
        listener = null;
    }

    public void report(FileFault fault) {
        if (firstByFile.putIfAbsent(fault.fileName(), fault) == null) {
            hasNewFiles = true;
            LOG.warn("{}", fault.message());
            Optional.ofNullable(listener).ifPresent(it -> it.fileDamaged(fault));
        }
    }

    /** Reports a damaged live message that no consumer has asked for yet. */
    public void reportMessage(long indexId, long address) {
        Optional.ofNullable(listener).ifPresent(it -> it.messageDamaged(indexId, address));
    }

    public boolean isEmpty() {
        return firstByFile.isEmpty();
    }

    public boolean contains(String fileName) {
        return firstByFile.containsKey(fileName);
    }

    /** Whether a file has been added since the last call of {@link #fileNames}. */
    public boolean hasNewFiles() {
        return hasNewFiles;
    }

    public List<String> fileNames() {
        hasNewFiles = false;
        return firstByFile.keySet().stream().sorted().toList();
    }

    /** The file is intact again, or is no longer needed. */
    public void resolve(String fileName) {
        if (firstByFile.remove(fileName) != null) {
            LOG.info("{} is no longer damaged", fileName);
            Optional.ofNullable(listener).ifPresent(it -> it.fileRepaired(isEmpty()));
        }
    }

    /** Called on the thread that found or repaired the damage. */
    public interface Listener {
        void fileDamaged(FileFault fault);

        /** The index id is negative unless the message is in a queue's ready index. */
        void messageDamaged(long indexId, long address);

        default void fileRepaired(boolean wasTheLast) {}
    }
}
