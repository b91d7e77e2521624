package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.rpc.RaftServerService;
import com.alipay.sofa.jraft.rpc.RpcRequestClosure;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.google.protobuf.Message;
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

    /** Has a server act as if a leader had sent that: it stands for election in its term, or moves to a later one. */
    static void timeOut(Node node, long term) {
        var unused = ((RaftServerService) node).handleTimeoutNowRequest(timeoutNow(term), closure(answer -> {}));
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

    static RequestVoteResponse verdict(long term, boolean isGranted) {
        return RequestVoteResponse.newBuilder()
                .setTerm(term)
                .setGranted(isGranted)
                .build();
    }
}
