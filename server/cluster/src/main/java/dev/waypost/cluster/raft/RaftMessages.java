package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.rpc.RaftServerService;
import com.alipay.sofa.jraft.rpc.RpcRequestClosure;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.google.protobuf.Message;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/** Waypost's own requests and answers, in the shapes of the library's. A link already says who is talking to whom. */
final class RaftMessages {
    private RaftMessages() {}

    static TimeoutNowRequest timeoutNow(long term) {
        return TimeoutNowRequest.newBuilder()
                .setGroupId("")
                .setServerId("")
                .setPeerId("")
                .setTerm(term)
                .build();
    }

    /** Has a follower stand for election, as its leader would in a hand-over. Blocks on the disk. */
    static void standForElection(Node node, long term) {
        var unused = ((RaftServerService) node).handleTimeoutNowRequest(timeoutNow(term), closure(answer -> {}));
    }

    /**
     * Has the leader of a term become a follower in the next, which is what the library does at any request of a later
     * term. A node that has just got there by itself would answer and then stand for election, so the answer throws.
     */
    static void stepDown(Node node, long term) {
        try {
            var unused = ((RaftServerService) node).handleTimeoutNowRequest(timeoutNow(term + 1), closure(answer -> {
                throw new CancellationException();
            }));
        } catch (CancellationException hasSteppedDown) {
            // The library has released its lock, and changed nothing.
        }
    }

    /** Takes the answer that the library gives later, if it returns none. */
    static RpcRequestClosure closure(Consumer<Message> reply) {
        return new RpcRequestClosure(null) {
            @Override
            public void sendResponse(Message answer) {
                reply.accept(answer);
            }
        };
    }

    static RequestVoteRequest leaderless(LeaderWatch.Report report) {
        return RequestVoteRequest.newBuilder()
                .setGroupId("")
                .setServerId("")
                .setPeerId("")
                .setPreVote(true)
                .setTerm(report.term())
                .setLastLogTerm(report.lastTerm())
                .setLastLogIndex(report.lastIndex())
                .build();
    }

    static RequestVoteResponse membershipReply(long term, boolean isMember) {
        return RequestVoteResponse.newBuilder()
                .setTerm(term)
                .setGranted(isMember)
                .build();
    }
}
