package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.JRaftServiceFactory;
import com.alipay.sofa.jraft.StateMachine;
import com.alipay.sofa.jraft.entity.codec.LogEntryCodecFactory;
import com.alipay.sofa.jraft.entity.codec.v2.LogEntryV2CodecFactory;
import com.alipay.sofa.jraft.option.NodeOptions;
import com.alipay.sofa.jraft.option.RaftOptions;
import com.alipay.sofa.jraft.storage.LogStorage;
import com.alipay.sofa.jraft.storage.RaftMetaStorage;
import com.alipay.sofa.jraft.storage.SnapshotStorage;
import dev.waypost.cluster.log.ReplicatedEntry;

/** The settings of one SOFAJRaft server, with the parts that take the place of its own storage and network. */
final class RaftServerOptions extends NodeOptions implements JRaftServiceFactory {
    private final LogStorage log;
    private final VoteStorage votes;
    private final MarkStorage marks;
    private final RaftTransport transport;

    RaftServerOptions(
            LogStorage log, VoteStorage votes, MarkStorage marks, RaftTransport transport, StateMachine stateMachine) {
        this.log = log;
        this.votes = votes;
        this.marks = marks;
        this.transport = transport;
        setServiceFactory(this);
        setFsm(stateMachine);
        // Without a name for their place, the library would take no snapshots.
        setSnapshotUri("memory");
        setSnapshotIntervalSecs(0);
        setElectionTimeoutMs(RaftTiming.ELECTION_TIMEOUT_MILLIS);
        // A new node gets its vote once it lacks no more entries than this.
        setCatchupMargin(64);

        setSharedStepDownTimer(true);
        setSharedSnapshotTimer(true);
        setSharedTimerPool(true);
        // The library keeps a third of these threads, for the answers to votes.
        setRpcProcessorThreadPoolSize(3);

        RaftOptions raft = getRaftOptions();
        raft.setElectionHeartbeatFactor(RaftTiming.ELECTION_TIMEOUT_MILLIS / RaftTiming.HEARTBEAT_MILLIS);
        raft.setMaxElectionDelayMs(500);
        raft.setDisruptorBufferSize(4096);
        // A request takes entries until it has this much, and a follower has one more request than that in flight.
        raft.setMaxBodySize(512 << 10);
        raft.setMaxReplicatorInflightMsgs(4);
        // All entries that wait for the disk share a sync.
        raft.setMaxAppendBufferSize(4 * ReplicatedEntry.MAX_BYTES);
    }

    RaftTransport transport() {
        return transport;
    }

    @Override
    public LogStorage createLogStorage(String uri, RaftOptions options) {
        return log;
    }

    @Override
    public RaftMetaStorage createRaftMetaStorage(String uri, RaftOptions options) {
        return votes;
    }

    @Override
    public SnapshotStorage createSnapshotStorage(NodeOptions options) {
        return marks;
    }

    /** It is only handed to the log's storage, which has no use for it. */
    @Override
    public LogEntryCodecFactory createLogEntryCodecFactory() {
        return LogEntryV2CodecFactory.getInstance();
    }
}
