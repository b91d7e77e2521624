package dev.waypost.cluster.raft;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.server.RaftServer;

/** Passes a leader's entries to Ratis, unless Ratis would acknowledge them unsynced or they would fill the heap. */
final class FollowerAppender {

    /** Ratis keeps entries in the heap until they are applied, and would take any number. */
    private static final long MAX_UNAPPLIED_BYTES = 32 << 20;

    private final RaftServer server;
    private final RaftServer.Division division;
    private final Lock appending = new ReentrantLock();
    private final ArrayDeque<Appended> unapplied = new ArrayDeque<>();

    private record Appended(long lastIndex, int sizeBytes) {}

    FollowerAppender(RaftServer server, RaftServer.Division division) {
        this.server = server;
        this.division = division;
    }

    /**
     * The leader resends whatever fails here. Ratis acknowledges at once the entries that it already has, synced or
     * not, so a resent request must not overtake the original.
     */
    AppendEntriesReplyProto append(AppendEntriesRequestProto request) throws IOException {
        if (!appending.tryLock()) {
            throw new IOException("its disk is still busy with earlier entries");
        }
        try {
            return request.getEntriesCount() == 0 ? server.appendEntries(request) : appendEntries(request);
        } finally {
            appending.unlock();
        }
    }

    private AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) throws IOException {
        if (committedButUnappliedBytes() > MAX_UNAPPLIED_BYTES) {
            // It still counts as a heartbeat.
            server.appendEntries(request.toBuilder().clearEntries().build());
            throw new IOException("it is still applying earlier entries");
        }
        AppendEntriesReplyProto reply = server.appendEntries(request);
        if (reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS) {
            // Entries that this node wrote as a leader did not pass the lock, and may not be synced yet.
            if (division.getRaftLog().getFlushIndex() < reply.getMatchIndex()) {
                throw new IOException("its disk is still busy with these entries");
            }
            unapplied.addLast(new Appended(reply.getMatchIndex(), request.getSerializedSize()));
        }
        return reply;
    }

    /** Uncommitted entries do not count: they cannot be applied until more requests have come. */
    private long committedButUnappliedBytes() {
        long applied = division.getInfo().getLastAppliedIndex();
        long committed = division.getRaftLog().getLastCommittedIndex();
        unapplied.removeIf(appended -> appended.lastIndex() <= applied);
        return unapplied.stream()
                .filter(appended -> appended.lastIndex() <= committed)
                .mapToLong(Appended::sizeBytes)
                .sum();
    }
}
