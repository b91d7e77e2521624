package dev.waypost.cluster.raft;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.fixture.TestPeer;
import dev.waypost.cluster.fixture.TextBatches;
import dev.waypost.cluster.folder.RaftFiles;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.LeaderEpoch;
import dev.waypost.cluster.log.ReplicatedEntry;
import dev.waypost.cluster.log.ReplicatedLog;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.segment.Replicas;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** The real Raft server, log and links of one node, over a disk that misbehaves on demand, and with no broker. */
final class RaftOnlyNode implements Raft.Listener {
    /** Small segments, so that new files are part of every test. */
    private static final StoreSettings SETTINGS =
            new StoreSettings(OfflineStore.SETTINGS.retention(), 4096, Long.MAX_VALUE, 1024, 1024, 10, 1, 0);

    final String name;
    final SharedDisk disk;
    final RaftFiles files;
    final List<PeerLink> acceptedLinks = new CopyOnWriteArrayList<>();
    final List<Throwable> failures = new CopyOnWriteArrayList<>();

    private final SortedMap<String, NodeAddress> members;

    volatile boolean isBrokerReady = true;
    JournalLog log;
    Raft raft;

    private TestPeer peer;
    private ReplicatedLog writer;
    private TextBatches batches;
    private long writerTerm;

    RaftOnlyNode(String name, SortedMap<String, NodeAddress> members) {
        this.name = name;
        this.members = members;
        this.disk = new SharedDisk(name.hashCode());
        this.files = new RaftFiles(disk.disk);
        files.restartAfter(new SnapshotMark(1, 1, 0, members));
    }

    void start() throws IOException {
        peer = new TestPeer(name, members, TestPeer.SECRET);
        log = files.openLog(disk.disk, SETTINGS, new SplittableRandom(1), 0);
        raft = new Raft(name, log, files, peer.connector, peer.network.blockingPool(), this);
        raft.start();
        peer.connector.serve(LinkPurpose.RAFT, call -> {
            acceptedLinks.add(call.link());
            raft.serve(call);
        });
    }

    boolean leads() {
        return raft != null && raft.leadingTerm() != 0;
    }

    /** Seals a unit as its broker would, and returns the texts that have been confirmed in this term. */
    List<String> publish(String... texts) {
        long term = raft.leadingTerm();
        if (term != writerTerm && term != 0) {
            writerTerm = term;
            writer = new ReplicatedLog(log, Replicas.NONE);
            writer.feed(source -> new CompletableFuture<>());
            var unused = writer.lead(new LeaderEpoch(term, ReplicatedEntry.MAX_BYTES, raft.proposer(term)));
            batches = new TextBatches(writer.releasedAddress());
        }
        writer.append(batches.next(texts));
        return batches.released;
    }

    /** It hands nothing over, as when its process is killed. */
    void stop() {
        if (raft != null) {
            disk.holdSyncs(false);
            raft.close();
            peer.close();
            raft = null;
        }
    }

    @Override
    public boolean isReady() {
        return isBrokerReady;
    }

    @Override
    public void onChange() {}

    @Override
    public void fail(Throwable cause) {
        failures.add(cause);
    }
}
