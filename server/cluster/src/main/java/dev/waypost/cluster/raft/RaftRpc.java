package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.error.RaftError;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.ErrorResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.InstallSnapshotRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.InstallSnapshotResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowResponse;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import java.util.List;

/** What a frame on a Raft link holds. */
enum RaftRpc {
    /** The first bytes of the next frame's data, if that would not fit one frame. */
    PART(1, ErrorResponse.parser()),
    APPEND(2, AppendEntriesRequest.parser()),
    APPEND_REPLY(3, AppendEntriesResponse.parser()),
    VOTE(4, RequestVoteRequest.parser()),
    VOTE_REPLY(5, RequestVoteResponse.parser()),
    START_ELECTION(6, TimeoutNowRequest.parser()),
    START_ELECTION_REPLY(7, TimeoutNowResponse.parser()),
    /** The leader's log begins after the follower's ends. */
    SNAPSHOT(8, InstallSnapshotRequest.parser()),
    SNAPSHOT_REPLY(9, InstallSnapshotResponse.parser()),
    ERROR(10, ErrorResponse.parser()),

    /** The sender has no leader, and its log ends as it says. The reply is not granted if the sender was removed. */
    LEADERLESS(11, RequestVoteRequest.parser()),
    /** The sender leads no longer. */
    RESIGN(12, TimeoutNowRequest.parser());

    private static final List<RaftRpc> ALL = List.of(values());

    final int code;

    @SuppressWarnings("ImmutableEnumChecker") // A parser has no state.
    final Parser<? extends Message> parser;

    RaftRpc(int code, Parser<? extends Message> parser) {
        this.code = code;
        this.parser = parser;
    }

    static RaftRpc of(int code) {
        return ALL.get(code - 1);
    }

    /** For one of the library's own messages, whose kinds come first. */
    static RaftRpc of(Message message) {
        for (RaftRpc rpc : ALL) {
            if (rpc != PART && rpc.parser.equals(message.getParserForType())) {
                return rpc;
            }
        }
        throw new IllegalArgumentException(message.getClass().getName());
    }

    static ErrorResponse error(RaftError error, String reason) {
        return ErrorResponse.newBuilder()
                .setErrorCode(error.getNumber())
                .setErrorMsg(reason)
                .build();
    }
}
