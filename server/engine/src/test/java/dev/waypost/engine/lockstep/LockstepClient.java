package dev.waypost.engine.lockstep;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.harness.SimulatedEngine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** One connection. It may consume from one queue, get from any, and publish at once or in a transaction. */
final class LockstepClient implements ClientPeer {
    static final int MAIN = 1;
    static final int TRANSACTIONAL = 2;

    final LockstepQueue queue;
    final int prefetch;
    final List<UnackedDelivery> unacked = new ArrayList<>();
    /** Deliveries that the broker has revoked, for which a late ack must be harmless. */
    final List<UnackedDelivery> revoked = new ArrayList<>();

    final List<PublishedMessage> uncommitted = new ArrayList<>();
    final ArrayDeque<Event> events = new ArrayDeque<>();

    boolean consuming;
    boolean awaitsCancelNotice;
    LockstepQueue lastAsked;
    boolean lastAskedWithoutAck;
    private int unanswered;

    LockstepClient(LockstepQueue queue, int prefetch) {
        this.queue = queue;
        this.prefetch = prefetch;
        this.lastAsked = queue;
    }

    static Command on(int channel, Request request) {
        return new Command(channel, 1, true, request);
    }

    List<Command> opening() {
        return List.of(
                on(0, SimulatedEngine.LOGIN),
                on(MAIN, new Request.OpenChannel()),
                on(MAIN, new Request.SelectConfirms()),
                on(MAIN, new Request.SetPrefetch(prefetch, false)),
                on(TRANSACTIONAL, new Request.OpenChannel()),
                on(TRANSACTIONAL, new Request.SelectTransactions()));
    }

    Submission submission(List<Command> commands) {
        unanswered += commands.size();
        return new Submission(this, commands, () -> {});
    }

    boolean hasAllAnswers() {
        return unanswered == 0;
    }

    /** On a queue with a delivery limit, a busy connection may be reserved for a suspected poison message. */
    boolean mustBeServed() {
        return consuming
                && (queue.hasLimit()
                        ? unacked.isEmpty()
                        : unacked.stream().filter(UnackedDelivery::consumed).count() < prefetch);
    }

    @Override
    public void send(List<Output> outputs) {
        for (Output output : outputs) {
            unanswered -= output.correlation() == 0 ? 0 : 1;
            events.addLast(output.event());
        }
    }

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void reserve(Message message) {}

    /** Only a consumer's delivery has a receipt; that of a get has none. */
    record UnackedDelivery(ExpectedMessage item, long tag, String receipt, long timesOutAtMillis) {
        boolean consumed() {
            return !receipt.isEmpty();
        }
    }
}
