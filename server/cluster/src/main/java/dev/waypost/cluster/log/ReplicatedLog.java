package dev.waypost.cluster.log;

import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.segment.Replicas;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The log of one broker in a cluster. On leader and follower alike, only committed batches reach the journal's files.
 * They are not synced there at once, since the Raft log keeps them safe until they are.
 */
public final class ReplicatedLog implements DurableLog {
    private final SegmentWriter files;
    private final Replicas replicas;
    private volatile long releasedAddress;
    private volatile @Nullable LeaderEpoch ownEpoch;

    public ReplicatedLog(SegmentWriter files) {
        this(files, Replicas.NONE);
    }

    public ReplicatedLog(SegmentWriter files, Replicas replicas) {
        this.replicas = replicas;
        this.files = files;
        this.releasedAddress = files.address();
    }

    /** From now on the broker leads. It can never follow again, since it applies facts that may not commit. */
    public void lead(LeaderEpoch epoch) {
        ownEpoch = epoch;
    }

    public boolean accepts(ReplicatedBatch replicated) {
        LeaderEpoch epoch = ownEpoch;
        return epoch == null || epoch.number() == replicated.epoch();
    }

    /** Stores a batch that it {@link #accepts}, and returns the journal batches that the broker has yet to apply. */
    public List<Batch> commit(ReplicatedBatch replicated) {
        List<Batch> written = replicated.writeTo(files);
        releasedAddress = files.address();
        LeaderEpoch epoch = ownEpoch;
        if (epoch == null) {
            return written;
        }
        epoch.committed();
        return List.of();
    }

    @Override
    public void append(List<Batch> batches) {
        LeaderEpoch epoch = ownEpoch;
        if (epoch == null) {
            // A follower seals only for a checkpoint, of facts that are committed already.
            batches.forEach(batch -> batch.whenDurable().run());
        } else {
            epoch.add(batches);
        }
    }

    @Override
    public long releasedAddress() {
        return releasedAddress;
    }

    @Override
    public Replicas replicas() {
        return replicas;
    }

    @Override
    public void syncFiles() {
        files.syncFromOtherThread();
    }
}
