package dev.waypost.cluster.raft;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.closure.ReadIndexClosure;
import com.alipay.sofa.jraft.entity.Task;
import dev.waypost.cluster.log.LeaderEpoch;
import java.nio.ByteBuffer;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;

/** Passes a leader's entries to SOFAJRaft, which takes them only in the term that they were made for. */
record TermProposer(Node node, long term, ScheduledExecutorService timer, BooleanSupplier leads, Runnable whenRefused)
        implements LeaderEpoch.Proposer {
    private static final long NO_TIMEOUT = -1;

    @Override
    public void propose(ByteBuffer data) {
        // The closure is run only on a refusal, since the state machine runs none.
        node.apply(new Task(data, refusal -> whenRefused.run(), term));
    }

    @Override
    public void confirmLeadership(Runnable whenConfirmed) {
        node.readIndex(new byte[0], new ReadIndexClosure(NO_TIMEOUT) {
            @Override
            public void run(Status status, long index, byte[] context) {
                if (!leads.getAsBoolean()) {
                    return;
                }
                if (status.isOk()) {
                    whenConfirmed.run();
                } else {
                    var unused = timer.schedule(
                            () -> confirmLeadership(whenConfirmed), RaftTiming.TICK.toMillis(), MILLISECONDS);
                }
            }
        });
    }
}
