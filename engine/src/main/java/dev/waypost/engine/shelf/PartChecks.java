package dev.waypost.engine.shelf;

import dev.waypost.store.Store;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Verifies the parts of an old split message before it is delivered. They are streamed to the socket, where damage could
 * only end the connection.
 */
final class PartChecks {
    private static final int PARTS_PER_READ = 8;

    private final Store store;
    private final Map<Shelf.Reader, Check> latest = new HashMap<>();

    enum Result {
        PENDING,
        INTACT,
        DAMAGED
    }

    PartChecks(Store store) {
        this.store = store;
    }

    /** The reader is woken when a result is no longer pending. */
    Result of(Shelf.Reader reader, Entry entry, List<Extent> parts) {
        Check check = latest.get(reader);
        if (check != null && check.address == entry.address()) {
            if (check.result != Result.PENDING) {
                forget(reader);
            }
            return check.result;
        }
        // Recent parts are trusted until the disk has shown damage, so a consumer that keeps up pays nothing.
        if (store.journal().isInMemory(parts.get(0).address()) && store.damage().isEmpty()) {
            return Result.INTACT;
        }
        long writtenAddress = store.journal().releasedAddress();
        Check begun = new Check(entry.address());
        latest.put(reader, begun);
        verify(parts.stream().filter(part -> part.address() < writtenAddress).toList(), intact -> {
            begun.result = intact ? Result.INTACT : Result.DAMAGED;
            reader.wake();
        });
        return Result.PENDING;
    }

    void forget(Shelf.Reader reader) {
        latest.remove(reader);
    }

    /** A few parts at a time, so that other queues' reads come in between. */
    private void verify(List<Extent> parts, Consumer<Boolean> onEngineThread) {
        store.workers().reads().execute(() -> {
            List<Extent> few = parts.subList(0, Math.min(parts.size(), PARTS_PER_READ));
            boolean intact = store.blobs().readPresent(few).size() == few.size();
            if (intact && few.size() < parts.size()) {
                verify(List.copyOf(parts.subList(few.size(), parts.size())), onEngineThread);
            } else {
                store.workers().engine().execute(() -> onEngineThread.accept(intact));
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
