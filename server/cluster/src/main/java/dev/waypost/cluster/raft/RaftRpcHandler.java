package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.rpc.RaftServerService;
import com.alipay.sofa.jraft.rpc.RpcRequests.InstallSnapshotRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.google.protobuf.Message;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Takes the requests of other nodes off their links. Entries and heartbeats are handled on the link's thread, since the
 * library only queues them for its log's thread. What waits for the disk goes to the {@link ElectionThread}.
 */
final class RaftRpcHandler {
    private final RaftServerService server;
    private final FollowerAppender appender;
    private final VoteStorage votes;
    private final LeaderWatch watch;
    private final ElectionThread electionThread;
    private final Host host;
    private final Map<String, PeerLink> links = new ConcurrentHashMap<>();

    private volatile boolean isClosed;

    interface Host {
        /** Whether this node's broker could be promoted at once. */
        boolean isReady();

        /** Whether this node leads, in that term or a later one, and the other node is no member. */
        boolean hasRemoved(String node, long term);
    }

    RaftRpcHandler(
            RaftServerService server,
            FollowerAppender appender,
            VoteStorage votes,
            LeaderWatch watch,
            ElectionThread electionThread,
            Host host) {
        this.server = server;
        this.appender = appender;
        this.votes = votes;
        this.watch = watch;
        this.electionThread = electionThread;
        this.host = host;
    }

    void serve(PeerCall call) {
        String from = call.from();
        PeerLink link = call.link();
        PeerLink former = links.put(from, link);
        if (former != null) {
            former.close();
        }
        if (isClosed) {
            call.refuse("it is stopping");
            return;
        }
        call.answer(new Encoder());
        link.receiveWith(new RaftFrame.Reader() {
            @Override
            void onFrame(RaftFrame request) {
                handle(
                        from,
                        request,
                        answer -> request.reply(answer, host.isReady()).sendOver(link));
            }

            @Override
            public void onClosed(IOException cause) {
                if (links.remove(from, link) && !isClosed) {
                    watch.onLinkClosed(from);
                }
            }
        });
    }

    void close() {
        isClosed = true;
        links.values().forEach(PeerLink::close);
    }

    private void handle(String from, RaftFrame frame, Consumer<Message> reply) {
        Message request = frame.message();
        switch (frame.rpc()) {
            case APPEND -> appender.append(from, frame, reply);
            case SNAPSHOT -> reply.accept(appender.checkSnapshot(from, (InstallSnapshotRequest) request));
            case VOTE -> electionThread.execute(() -> reply.accept(vote((RequestVoteRequest) request)));
            case START_ELECTION -> electionThread.execute(() -> startElection((TimeoutNowRequest) request, reply));
            case LEADERLESS -> reply.accept(takeReport(from, (RequestVoteRequest) request, frame.isReady()));
            case RESIGN -> {
                watch.onResigned(from, ((TimeoutNowRequest) request).getTerm());
                reply.accept(RaftMessages.membershipReply(votes.getTerm(), true));
            }
            default -> throw new IllegalArgumentException(frame.rpc() + " is no request");
        }
    }

    private Message vote(RequestVoteRequest request) {
        if (request.getPreVote()) {
            return server.handlePreVoteRequest(request);
        }
        Message answer = server.handleRequestVoteRequest(request);
        votes.sync();
        return answer;
    }

    private Message takeReport(String from, RequestVoteRequest report, boolean isReady) {
        watch.onReport(new LeaderWatch.Report(
                from, report.getTerm(), report.getLastLogTerm(), report.getLastLogIndex(), isReady));
        return RaftMessages.membershipReply(votes.getTerm(), !host.hasRemoved(from, report.getTerm()));
    }

    private void startElection(TimeoutNowRequest request, Consumer<Message> reply) {
        Message answer = server.handleTimeoutNowRequest(request, RaftMessages.closure(reply));
        if (answer != null) {
            reply.accept(answer);
        }
    }
}
