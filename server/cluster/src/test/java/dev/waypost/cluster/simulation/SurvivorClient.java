package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.A_BODY_ARRIVES_WHOLE;
import static dev.waypost.engine.simulation.Invariant.A_NODE_CLOSES_ITS_CLIENTS_BEFORE_THE_LEADER_GIVES_UP;
import static dev.waypost.engine.simulation.Invariant.A_SURVIVING_CLIENT_IS_NEVER_CLOSED;
import static dev.waypost.engine.simulation.Invariant.EACH_REQUEST_IS_ANSWERED_ONCE_AND_IN_ORDER;
import static dev.waypost.engine.simulation.Invariant.NOTHING_STALLS;

import dev.waypost.cluster.connection.ConnectionLayer;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.harness.SimulatedEngine;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A connection on one node's layer, which sends without waiting and never reconnects. It checks its answers. */
final class SurvivorClient implements ClientPeer {
    /** So many fill the window of its socket. */
    private static final int MAX_UNREAD_BODIES = 4;

    final SimulatedLayer node;
    /** By number, from when a channel's opening is answered. */
    final Map<Integer, SurvivorChannel> openChannels = new TreeMap<>();

    private final ConnectionLayer layer;
    private final int endedLeaseCount;
    private final ArrayDeque<Sent> unanswered = new ArrayDeque<>();
    private final ArrayDeque<SplitBody> unreadBodies = new ArrayDeque<>();
    private List<Command> batch = new ArrayList<>();
    private int lastCorrelation;
    private int unhandledCount;
    private boolean isReading = true;
    private boolean isClosedByNode;
    private boolean hasDisconnected;

    /** {@code whenApplied} gets the answer, or null if the command wanted none and a later one has been answered. */
    private record Sent(Command command, Consumer<Event> whenApplied) {}

    SurvivorClient(SimulatedLayer node) {
        this.node = node;
        this.layer = node.layer();
        this.endedLeaseCount = node.lease.endedCount();
        call(0, SimulatedEngine.LOGIN, answer -> {});
    }

    /** Its node's process has ended, or its node's lease has run out. */
    boolean isLost() {
        return node.lease.endedCount() != endedLeaseCount;
    }

    boolean isConnected() {
        return !isLost() && !hasDisconnected;
    }

    void call(int channel, Request request, Consumer<Event> whenAnswered) {
        add(new Command(channel, ++lastCorrelation, true, request), whenAnswered);
    }

    void cast(int channel, Request request, Runnable whenApplied) {
        add(new Command(channel, ++lastCorrelation, false, request), none -> whenApplied.run());
    }

    /** Submits the commands so far as one submission. */
    void flush() {
        if (!batch.isEmpty() && layer == node.layer()) {
            List<Command> commands = batch;
            batch = new ArrayList<>();
            unhandledCount++;
            layer.submit(List.of(new Submission(this, commands, 128 * commands.size(), () -> unhandledCount--)));
        }
    }

    void setReading(boolean reading) {
        if (reading && !isReading) {
            cast(0, new Request.Drained(), () -> {});
        }
        isReading = reading;
    }

    void disconnect() {
        call(0, new Request.Disconnect(false), answer -> {});
        hasDisconnected = true;
        flush();
    }

    /** Asks for the next part of the oldest split body, if there is one. */
    void readSplitBody() {
        SplitBody body = isConnected() ? unreadBodies.peekFirst() : null;
        if (body != null && !body.isBeingRead) {
            body.isBeingRead = true;
            layer.read(body.message, body.readCount, body.readCount + 1, body::partArrived);
        }
    }

    /** Whether it has a split body to read, or to report as read. */
    boolean hasUnread() {
        return !unreadBodies.isEmpty() || !batch.isEmpty();
    }

    void checkBody(Message message, MessageLedger.Entry entry) {
        if (message.isSplit()) {
            unreadBodies.addLast(new SplitBody(message, entry));
        } else {
            entry.checkBody(WireStrings.copy(message.inlineBody()));
        }
    }

    /** A frozen node cannot close its clients in time, but has to as soon as it thaws. */
    void checkIsClosedIfLost() {
        if (isLost() && layer == node.layer() && !node.isFrozen() && !hasDisconnected) {
            A_NODE_CLOSES_ITS_CLIENTS_BEFORE_THE_LEADER_GIVES_UP.check(isClosedByNode, "still open on", node.name);
            disconnect();
        }
    }

    /** A get may wait for as long as its client has no room, or has yet to say that it has. */
    void checkIsAnswered() {
        unreadBodies.forEach(
                body -> NOTHING_STALLS.check(!body.isBeingRead || hasDisconnected, "no part of", body.entry));
        if (!hasRoom() || !batch.isEmpty()) {
            return;
        }
        unanswered.forEach(sent -> NOTHING_STALLS.check(!sent.command().wantsAnswer(), "no answer", sent.command()));
        openChannels.values().forEach(SurvivorChannel::checkIsConfirmed);
    }

    void checkSubmissionsAreReleased() {
        NOTHING_STALLS.check(unhandledCount == 0, "submissions are kept", unhandledCount);
    }

    @Override
    public void send(List<Output> outputs) {
        for (Output output : outputs) {
            Event event = output.event();
            if (isLost()) {
                A_NODE_CLOSES_ITS_CLIENTS_BEFORE_THE_LEADER_GIVES_UP.check(
                        event instanceof Event.Refused, "after the lease", event);
                isClosedByNode = true;
            } else if (event instanceof Event.Refused || event instanceof Event.ConsumerCancelled) {
                A_SURVIVING_CLIENT_IS_NEVER_CLOSED.check(false, "on " + node.name, output);
            } else if (output.correlation() == 0) {
                openChannels.get(output.channel()).receive(event);
            } else {
                answered(output);
            }
        }
    }

    @Override
    public boolean hasRoom() {
        return hasDisconnected || (isReading && unreadBodies.size() < MAX_UNREAD_BODIES);
    }

    @Override
    public void reserve(Message message) {}

    private void add(Command command, Consumer<Event> whenApplied) {
        if (!hasDisconnected) {
            batch.add(command);
            unanswered.addLast(new Sent(command, whenApplied));
        }
    }

    private void answered(Output answer) {
        while (!unanswered.isEmpty() && !unanswered.getFirst().command().wantsAnswer()) {
            unanswered.removeFirst().whenApplied().accept(null);
        }
        Sent oldest = unanswered.pollFirst();
        EACH_REQUEST_IS_ANSWERED_ONCE_AND_IN_ORDER.check(
                oldest != null && oldest.command().correlation() == answer.correlation(), "out of turn", answer);
        oldest.whenApplied().accept(answer.event());
    }

    private final class SplitBody {
        final Message message;
        final MessageLedger.Entry entry;
        final ByteArrayOutputStream content = new ByteArrayOutputStream();
        int readCount;
        boolean isBeingRead;

        SplitBody(Message message, MessageLedger.Entry entry) {
            this.message = message;
            this.entry = entry;
        }

        void partArrived(List<byte[]> parts) {
            if (!isConnected()) {
                return;
            }
            A_BODY_ARRIVES_WHOLE.check(isBeingRead && parts.size() == 1, "at part " + readCount, entry);
            isBeingRead = false;
            content.writeBytes(parts.get(0));
            if (++readCount == message.partCount()) {
                entry.checkBody(content.toByteArray());
                unreadBodies.removeFirst();
                cast(0, new Request.SplitBodySent(), () -> {});
                if (unreadBodies.size() == MAX_UNREAD_BODIES - 1) {
                    cast(0, new Request.Drained(), () -> {});
                }
            }
        }
    }
}
