package dev.waypost.cluster.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.cluster.wire.Call;
import dev.waypost.cluster.wire.Link;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/** Answers other nodes' requests to this node's Raft server, and learns from them who leads. */
final class Reception {
    private static final Duration MAX_IDLE = Duration.ofMinutes(1);

    /** Several heartbeats, so that a pause of this node's own does not cost it its clients. */
    private static final long LEADER_SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(2500);

    private final RaftServer server;
    private final RaftServer.Division division;
    private final Intake intake;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Contact latest;
    private volatile boolean closed;

    private record Contact(String leader, long atNanos, Standing standing) {}

    private enum Standing {
        /** Since it started, this node has never had all that the leader had committed. */
        CATCHING_UP,
        IN_STEP,
        NEEDS_COPY
    }

    Reception(RaftServer server, RaftServer.Division division) {
        this.server = server;
        this.division = division;
        this.intake = new Intake(server, division);
    }

    /** The leader that this node follows, once it has caught up with it. */
    @Nullable
    String leader() {
        return leaderIf(Standing.IN_STEP);
    }

    /** The leader, if its log begins after this node's ends. */
    @Nullable
    String leaderOutOfReach() {
        return leaderIf(Standing.NEEDS_COPY);
    }

    /** Blocks until the link ends. */
    void serve(Call call) {
        try (Link link = call.link()) {
            links.add(link);
            call.answer(new Encoder());
            while (!closed) {
                byte[] frame = link.receive(MAX_IDLE);
                try {
                    link.send(new byte[] {Ask.DONE}, answer(call.from(), ByteBuffer.wrap(frame)));
                } catch (IOException | RuntimeException refused) {
                    link.send(new byte[] {Ask.FAILED}, refused.toString().getBytes(UTF_8));
                }
            }
        } catch (IOException ended) {
            // The caller makes a new link when it needs one.
        } finally {
            links.remove(call.link());
        }
    }

    void close() {
        closed = true;
        links.forEach(Link::close);
    }

    private byte[] answer(String from, ByteBuffer request) throws IOException {
        return switch (Ask.of(request.get())) {
            case VOTE ->
                server.requestVote(RequestVoteRequestProto.parseFrom(request)).toByteArray();
            case APPEND ->
                append(from, AppendEntriesRequestProto.parseFrom(request)).toByteArray();
            case STAND_FOR_ELECTION ->
                server.startLeaderElection(StartLeaderElectionRequestProto.parseFrom(request))
                        .toByteArray();
            case HOW_FAR -> howFar(from, request.getLong(), request.getLong());
        };
    }

    private AppendEntriesReplyProto append(String from, AppendEntriesRequestProto request) throws IOException {
        AppendEntriesReplyProto reply = intake.append(request);
        if (reply.getResult() != AppendEntriesReplyProto.AppendResult.NOT_LEADER) {
            Contact former = latest;
            boolean hasAll = reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS
                    && reply.getNextIndex() > request.getLeaderCommit()
                    && (!request.getInitializing() || hasVote());
            boolean inStep = hasAll || (former != null && former.standing() == Standing.IN_STEP);
            latest = new Contact(from, System.nanoTime(), inStep ? Standing.IN_STEP : Standing.CATCHING_UP);
        }
        return reply;
    }

    /** A leader still marks a node as initializing for a while after it has been added. */
    private boolean hasVote() {
        RaftConfiguration members = division.getRaftConf();
        return members.getPreviousPeers().isEmpty() && members.getPeer(division.getId()) != null;
    }

    private byte[] howFar(String from, long leaderTerm, long leastIndex) {
        // Read in this order, the term is no lower than the term in which the entry was committed.
        long committedIndex = division.getRaftLog().getLastCommittedIndex();
        long term = division.getInfo().getCurrentTerm();
        if (term <= leaderTerm) {
            Standing standing = committedIndex < leastIndex ? Standing.NEEDS_COPY : Standing.CATCHING_UP;
            latest = new Contact(from, System.nanoTime(), standing);
        }
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(term)
                .putLong(committedIndex)
                .array();
    }

    private @Nullable String leaderIf(Standing standing) {
        Contact contact = latest;
        return contact != null
                        && contact.standing() == standing
                        && System.nanoTime() - contact.atNanos() < LEADER_SILENCE_NANOS
                ? contact.leader()
                : null;
    }
}
