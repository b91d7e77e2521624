package dev.waypost.engine.lockstep;

import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Output;
import dev.waypost.engine.client.Peer;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.client.Submission;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.message.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** One connection. It may consume from one queue, get from any, and publish at once or in a transaction. */
final class Worker implements Peer {
    static final int MAIN = 1;
    static final int TRANSACTIONAL = 2;

    final Kind queue;
    final int prefetch;
    final List<Held> held = new ArrayList<>();
    /** Deliveries that the broker has revoked, for which a late ack must be harmless. */
    final List<Held> revoked = new ArrayList<>();

    final List<Parcel> uncommitted = new ArrayList<>();
    final ArrayDeque<Event> events = new ArrayDeque<>();

    boolean consuming;
    boolean awaitsCancelNotice;
    Kind lastAsked;
    boolean lastAskedWithoutAck;
    private int unanswered;

    Worker(Kind queue, int prefetch) {
        this.queue = queue;
        this.prefetch = prefetch;
        this.lastAsked = queue;
    }

    static Command on(int channel, Request request) {
        return new Command(channel, 1, true, request);
    }

    List<Command> opening() {
        return List.of(
                on(0, TestBroker.LOGIN),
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
                        ? held.isEmpty()
                        : held.stream().filter(Held::consumed).count() < prefetch);
    }

    @Override
    public void send(List<Output> outputs) {
        for (Output output : outputs) {
            unanswered -= output.origin() == 0 ? 0 : 1;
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
    record Held(Item item, long tag, String receipt, long timesOutAtMillis) {
        boolean consumed() {
            return !receipt.isEmpty();
        }
    }
}
