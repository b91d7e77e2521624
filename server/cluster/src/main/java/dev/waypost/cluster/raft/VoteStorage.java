package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.option.RaftMetaStorageOptions;
import com.alipay.sofa.jraft.storage.RaftMetaStorage;
import dev.waypost.cluster.folder.RaftFiles;
import dev.waypost.cluster.folder.Vote;

/**
 * The node's term and vote. SOFAJRaft sets them under a lock that every heartbeat takes, so that only changes memory.
 * They are {@linkplain #sync synced} before anything rests on them: a request for votes, a vote, or a stored entry.
 */
final class VoteStorage implements RaftMetaStorage {
    private final RaftFiles files;
    private volatile Vote vote;
    private Vote synced;

    VoteStorage(RaftFiles files, long lastLogTerm) {
        this.files = files;
        this.synced = files.vote();
        this.vote = synced.term() < lastLogTerm ? new Vote(lastLogTerm, "") : synced;
    }

    /** Blocks. */
    synchronized void sync() {
        Vote latest = vote;
        if (!latest.equals(synced)) {
            files.save(latest);
            synced = latest;
        }
    }

    @Override
    public long getTerm() {
        return vote.term();
    }

    @Override
    public PeerId getVotedFor() {
        String candidate = vote.candidate();
        return candidate.isEmpty() ? PeerId.emptyPeer() : PeerIds.of(candidate);
    }

    @Override
    public boolean setTerm(long term) {
        return setTermAndVotedFor(term, getVotedFor());
    }

    @Override
    public boolean setVotedFor(PeerId candidate) {
        return setTermAndVotedFor(getTerm(), candidate);
    }

    @Override
    public boolean setTermAndVotedFor(long term, PeerId candidate) {
        vote = new Vote(term, candidate.isEmpty() ? "" : PeerIds.nameOf(candidate.getEndpoint()));
        return true;
    }

    @Override
    public boolean init(RaftMetaStorageOptions options) {
        return true;
    }

    @Override
    public void shutdown() {}
}
