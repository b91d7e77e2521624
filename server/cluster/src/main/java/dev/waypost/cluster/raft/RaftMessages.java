package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;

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
