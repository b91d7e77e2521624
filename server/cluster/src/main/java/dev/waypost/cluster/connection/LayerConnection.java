package dev.waypost.cluster.connection;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.util.ArrayDeque;
import java.util.List;

/** One client's connection in the {@link ConnectionLayer}: its requests that are not applied yet, and its credit. */
final class LayerConnection {
    /** Credit cannot be taken back, so it starts small, and doubles each time that the client has used it. */
    private static final int FIRST_CREDIT_BYTES = 16 << 10;

    /** With a socket's full send window, this is below the backlog at which the client's acks are no longer read. */
    private static final int MAX_CREDIT_BYTES = 3 << 19;

    final ClientPeer peer;
    final long number;
    final long openedAtMillis;
    private final MemoryAccount account;
    private final ArrayDeque<Submission> sent = new ArrayDeque<>(2);
    private final ArrayDeque<Submission> unsent = new ArrayDeque<>(2);
    /** How many commands came before the first submission that is kept. */
    private long releasedCount;

    private long sentCount;
    private long creditBytes;
    private int fullCreditBytes;
    private boolean hasDisconnected;
    private boolean isAborted;

    LayerConnection(ClientPeer peer, long number, long nowMillis) {
        this.peer = peer;
        this.number = number;
        this.openedAtMillis = nowMillis;
        this.account = peer.account();
        this.fullCreditBytes = peer.takesBursts() ? MAX_CREDIT_BYTES : FIRST_CREDIT_BYTES / 2;
    }

    void add(Submission submission) {
        List<Command> commands = submission.commands();
        hasDisconnected |=
                !commands.isEmpty() && commands.get(commands.size() - 1).request() instanceof Request.Disconnect;
        if (isAborted || commands.isEmpty()) {
            submission.whenHandled().run();
        } else {
            unsent.addLast(submission);
        }
    }

    /** Whether the client has made its last request, and no leader needs any of them again. */
    boolean hasEnded() {
        return hasDisconnected && sent.isEmpty() && unsent.isEmpty();
    }

    boolean hasUnsent() {
        return !unsent.isEmpty();
    }

    boolean hasSent() {
        return !sent.isEmpty();
    }

    ToLeader.Requests sendNext() {
        Submission next = unsent.removeFirst();
        long earlierCount = releasedCount + sentCount;
        sent.addLast(next);
        sentCount += next.commands().size();
        return new ToLeader.Requests(number, earlierCount, next.commands(), next.sizeBytes());
    }

    /** The link has broken, so what it carried has to be sent again. */
    void detach() {
        while (!sent.isEmpty()) {
            unsent.addFirst(sent.removeLast());
        }
        sentCount = 0;
    }

    /** Passes on the outputs, and returns the size of the sent requests that they release. */
    long receive(ToNode.Outputs group) {
        boolean hasDuplicateNotice = false;
        for (Output output : group.outputs()) {
            if (output.event() instanceof Event.WithMessage carrier) {
                peer.reserve(carrier.message());
                creditBytes -= ToNode.Outputs.creditFor(carrier.message());
            }
            hasDuplicateNotice |= output.event() instanceof Event.Duplicate;
        }
        List<Output> outputs = hasDuplicateNotice && !peer.wantsDuplicateNotice()
                ? withoutDuplicateNotices(group.outputs())
                : group.outputs();
        if (!outputs.isEmpty()) {
            peer.send(outputs);
        }
        long releasedBytes = 0;
        while (isFirstApplied(sent, group.appliedCount())) {
            sentCount -= sent.getFirst().commands().size();
            releasedBytes += sent.getFirst().sizeBytes();
            releaseFirst(sent);
        }
        // An earlier link may have carried more than this one.
        while (sent.isEmpty() && isFirstApplied(unsent, group.appliedCount())) {
            releaseFirst(unsent);
        }
        return releasedBytes;
    }

    void clearCredit() {
        creditBytes = 0;
    }

    /** More credit, if half of it is used and the socket has room. Otherwise 0. */
    long takeCreditDue() {
        if (isAborted || creditBytes > fullCreditBytes / 2 || !peer.hasRoom()) {
            return 0;
        }
        fullCreditBytes = account.windowBytes(Math.min(2 * fullCreditBytes, MAX_CREDIT_BYTES));
        long due = Math.max(0, fullCreditBytes - creditBytes);
        creditBytes += due;
        return due;
    }

    /** Has the client closed without the leader. Its further requests are dropped. */
    void abort(String reason) {
        if (!isAborted) {
            isAborted = true;
            detach();
            while (!unsent.isEmpty()) {
                releaseFirst(unsent);
            }
            peer.send(List.of(new Output(0, 0, new Event.Refused(ReplyCode.CONNECTION_FORCED.because(reason)))));
        }
    }

    private static List<Output> withoutDuplicateNotices(List<Output> outputs) {
        return outputs.stream()
                .filter(output -> !(output.event() instanceof Event.Duplicate))
                .toList();
    }

    private boolean isFirstApplied(ArrayDeque<Submission> kept, long appliedCount) {
        return !kept.isEmpty() && releasedCount + kept.getFirst().commands().size() <= appliedCount;
    }

    private void releaseFirst(ArrayDeque<Submission> kept) {
        Submission first = kept.removeFirst();
        releasedCount += first.commands().size();
        first.whenHandled().run();
    }
}
