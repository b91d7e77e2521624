package dev.waypost.cluster.repair;

import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.membership.ClusterJoiner;
import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.repair.ReplayRepair;
import java.io.IOException;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings back a node whose folder is so damaged that its store cannot open, or has stopped. Batches that are known to
 * be committed are repaired from other nodes. Otherwise the node may have lost entries that it has acknowledged, so it
 * stays out of Raft until it has a copy of the leader's folder, as an emptied node does. Its old files go only then,
 * and serve the leader's own repair meanwhile.
 */
public final class FolderRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(FolderRecovery.class);

    private final NodeFolder folder;
    private final PeerReplicas peers;
    private final RepairService service;
    private final ClusterJoiner joiner;
    private volatile Phase phase = Phase.OPENING;
    private volatile boolean isNeeded;

    private enum Phase {
        OPENING,
        OPENING_A_COPY,
        OPEN
    }

    public FolderRecovery(NodeFolder folder, PeerReplicas peers, RepairService service, ClusterJoiner joiner) {
        this.folder = folder;
        this.peers = peers;
        this.service = service;
        this.joiner = joiner;
    }

    public void storeHasOpened() {
        phase = Phase.OPEN;
    }

    /** Takes on a failure that other nodes' data can mend. Otherwise it returns false, and the node has to stop. */
    public synchronized boolean accept(Throwable failure) {
        StoreException damage = damageIn(failure);
        if (damage != null && !isNeeded && phase != Phase.OPENING_A_COPY && !peers.isEmpty()) {
            LOG.warn("repairing the data folder from the other nodes: {}", damage.getMessage());
            isNeeded = true;
        }
        return damage != null && isNeeded;
    }

    public boolean isNeeded() {
        return isNeeded;
    }

    /** Tries once, blocking, while neither the store nor Raft is open. Throws with what the node is waiting for. */
    public void attempt() throws IOException {
        service.readCommittedAddress();
        // A store that was open may have lost its last file, which opening it again would not always notice.
        if (phase == Phase.OPEN || !repairReplayedBatches()) {
            joiner.replaceDamagedFolder();
            phase = Phase.OPENING_A_COPY;
        }
        isNeeded = false;
    }

    private boolean repairReplayedBatches() {
        CheckpointFile checkpoint = folder.intactCheckpoint().orElse(null);
        Long logStart = folder.logStartAddress().orElse(null);
        return checkpoint != null
                && logStart != null
                && ReplayRepair.run(
                        folder.data(),
                        checkpoint.listedSegments(),
                        Math.min(logStart, checkpoint.position().address()),
                        folder.committedAddress(),
                        peers.replicas(),
                        new SecureRandom());
    }

    private static @Nullable StoreException damageIn(@Nullable Throwable failure) {
        if (failure instanceof StoreException damage && damage.isDamage()) {
            return damage;
        }
        return failure == null ? null : damageIn(failure.getCause());
    }
}
