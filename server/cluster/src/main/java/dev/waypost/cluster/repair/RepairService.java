package dev.waypost.cluster.repair;

import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.Store;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.repair.LocalReplicaReader;
import dev.waypost.store.segment.ReplicaReader;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers other nodes' {@link RepairRequest requests}. It needs no leader and no open store, so nodes that cannot start
 * still repair each other. Thread-safe.
 */
public final class RepairService {
    static final Duration IDLE_TIMEOUT = Duration.ofSeconds(20);

    private static final long MAX_LAG_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long LAG_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final NodeFolder folder;
    private final Supplier<@Nullable Store> openStore;
    private final Executor threads;
    private volatile long committedAddress;

    public RepairService(NodeFolder folder, Supplier<@Nullable Store> openStore, Executor threads) {
        this.folder = folder;
        this.openStore = openStore;
        this.threads = threads;
        readCommittedAddress();
    }

    public void serve(PeerCall call) {
        if (call.isFromMember()) {
            call.answer(new Encoder());
            threads.execute(() -> answerAll(call.link()));
        } else {
            call.refuse("%s is no member".formatted(call.from()));
        }
    }

    /**
     * Notes how far the files are committed, for as long as the store is closed. It is not read for each request, since
     * a snapshot's mark is put in place before its files are.
     */
    void readCommittedAddress() {
        committedAddress = folder.committedAddress();
    }

    private void answerAll(PeerLink link) {
        try (link) {
            while (true) {
                answer(new Decoder(link.receive(IDLE_TIMEOUT))).send(link);
            }
        } catch (IOException idleOrClosed) {
            // The other node calls again if it needs more.
        }
    }

    private RepairAnswer answer(Decoder in) {
        try {
            RepairRequest request = RepairRequest.read(in);
            if (request instanceof RepairRequest.Elements elements) {
                awaitCommitOf(elements.asOfAddress());
            }
            Store store = openStore.get();
            ReplicaReader own = store != null
                    ? store.readerForReplicas()
                    : LocalReplicaReader.ofFiles(folder.data(), committedAddress);
            return new RepairAnswer(request.askOf(own), null);
        } catch (IOException | StoreException failed) {
            return new RepairAnswer(Map.of(), String.valueOf(failed.getMessage()));
        }
    }

    /** A leader asks about its latest checkpoint, which a follower reaches a moment later. */
    private void awaitCommitOf(long address) {
        for (long since = System.nanoTime(); System.nanoTime() - since < MAX_LAG_NANOS; ) {
            Store store = openStore.get();
            if (store == null || store.journal().releasedAddress() >= address) {
                return;
            }
            LockSupport.parkNanos(LAG_POLL_NANOS);
        }
    }
}
