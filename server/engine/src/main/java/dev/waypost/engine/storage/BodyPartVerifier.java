package dev.waypost.engine.storage;

import dev.waypost.store.Store;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the parts of an old split message before it is delivered. The parts are streamed to the socket, and damage
 * that is found then could only close the connection.
 */
final class BodyPartVerifier {
    private static final int PARTS_PER_READ = 8;

    /** A queue asks about its next dead letter and its next delivery in turn, and neither check may evict the other. */
    private static final int CHECKS_PER_READER = 2;

    private final Store store;

    /** For each reader, the check that it asked about least recently is first. */
    private final Map<MessageStore.Reader, ArrayDeque<Check>> byReader = new HashMap<>();

    enum Result {
        PENDING,
        INTACT,
        DAMAGED
    }

    BodyPartVerifier(Store store) {
        this.store = store;
    }

    /** The reader is woken when a result is no longer pending. */
    Result resultFor(MessageStore.Reader reader, IndexEntry entry, List<Extent> parts) {
        Check check = remove(reader, entry.address());
        if (check != null) {
            if (check.result == Result.PENDING) {
                keep(reader, check);
            }
            return check.result;
        }
        // Recent parts are trusted until the disk has shown damage, so a consumer that keeps up pays nothing.
        if (store.journal().isInMemory(parts.get(0).address()) && store.damage().isEmpty()) {
            return Result.INTACT;
        }
        long writtenAddress = store.journal().releasedAddress();
        Check begun = new Check(entry.address());
        keep(reader, begun);
        verify(parts.stream().filter(part -> part.address() < writtenAddress).toList(), intact -> {
            begun.result = intact ? Result.INTACT : Result.DAMAGED;
            reader.wake();
        });
        return Result.PENDING;
    }

    void removeReader(MessageStore.Reader reader) {
        byReader.remove(reader);
    }

    private void keep(MessageStore.Reader reader, Check check) {
        ArrayDeque<Check> checks = byReader.computeIfAbsent(reader, unused -> new ArrayDeque<>(CHECKS_PER_READER));
        if (checks.size() == CHECKS_PER_READER) {
            checks.removeFirst();
        }
        checks.addLast(check);
    }

    private @Nullable Check remove(MessageStore.Reader reader, long address) {
        ArrayDeque<Check> checks = byReader.get(reader);
        if (checks == null) {
            return null;
        }
        Check found = checks.stream()
                .filter(check -> check.address == address)
                .findFirst()
                .orElse(null);
        if (checks.remove(found) && checks.isEmpty()) {
            removeReader(reader);
        }
        return found;
    }

    /** A few parts at a time, so that other queues' reads come in between. */
    private void verify(List<Extent> parts, Consumer<Boolean> onEngineThread) {
        store.executors().reads().execute(() -> {
            List<Extent> few = parts.subList(0, Math.min(parts.size(), PARTS_PER_READ));
            boolean intact = store.blobs().readLive(few).size() == few.size();
            if (intact && few.size() < parts.size()) {
                verify(List.copyOf(parts.subList(few.size(), parts.size())), onEngineThread);
            } else {
                store.executors().engine().execute(() -> onEngineThread.accept(intact));
            }
        });
    }

    private static final class Check {
        final long address;
        Result result = Result.PENDING;

        Check(long address) {
            this.address = address;
        }
    }
}
