package dev.waypost.bus.test.spring;

import dev.waypost.bus.Message;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The messages of one Spring transaction. As a synchronization, it is suspended and ended with that transaction. */
final class TransactionMessages implements TransactionSynchronization {
    private final List<Message> messages = new ArrayList<>();
    private final IdentityHashMap<Object, Integer> countAtSavepoint = new IdentityHashMap<>();

    static @Nullable List<Message> ofThisThread() {
        if (!TransactionSynchronizationManager.isSynchronizationActive()) {
            return null;
        }
        for (var synchronization : TransactionSynchronizationManager.getSynchronizations()) {
            if (synchronization instanceof TransactionMessages found) {
                return found.messages;
            }
        }
        var created = new TransactionMessages();
        TransactionSynchronizationManager.registerSynchronization(created);
        return created.messages;
    }

    @Override
    public void savepoint(Object savepoint) {
        countAtSavepoint.put(savepoint, messages.size());
    }

    /** An unknown savepoint is older than the first message. */
    @Override
    public void savepointRollback(Object savepoint) {
        messages.subList(Math.min(countAtSavepoint.getOrDefault(savepoint, 0), messages.size()), messages.size())
                .clear();
    }
}
