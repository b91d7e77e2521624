package dev.waypost.engine.simulation;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.harness.SimulatedDeployment;
import dev.waypost.engine.harness.SimulatedEngine;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** One connection: it sends without waiting for answers, and keeps what arrives for the model. */
final class SimulatedClient implements ClientPeer {
    /** The model's view, which lags behind what has been sent. */
    final Map<Integer, ModelChannel> channels = new TreeMap<>();

    final ArrayDeque<Received> received = new ArrayDeque<>();

    private final SimulatedDeployment broker;
    private final BrokerModel model;
    private final ArrayDeque<Reserved> reserved = new ArrayDeque<>();
    private final ArrayDeque<Message> unreadBodies = new ArrayDeque<>();
    private final Set<String> autoAckedQueues = new HashSet<>();
    private int lastOrigin;
    private int lastAnsweredOrigin;
    private int lastChannel;
    private boolean hasRoom = true;
    private boolean connected = true;

    SimulatedClient(SimulatedDeployment broker, BrokerModel model) {
        this.broker = broker;
        this.model = model;
        submit(0, SimulatedEngine.LOGIN);
    }

    void submit(int channel, Request request) {
        SentCommand sent = new SentCommand(this, new Command(channel, ++lastOrigin, true, request));
        if ((request instanceof Request.Get get && get.autoAck())
                || (request instanceof Request.Consume consume && consume.autoAck())) {
            autoAckedQueues.add(sent.queueName());
        }
        broker.submit(new Submission(this, List.of(sent.command()), () -> model.handled(sent)));
    }

    /** Numbers are not used again, so that an output's channel is never in doubt. */
    int openChannel() {
        submit(++lastChannel, new Request.OpenChannel());
        return lastChannel;
    }

    void disconnect() {
        hasRoom = true;
        connected = false;
        submit(0, new Request.Disconnect(false));
    }

    boolean isConnected() {
        return connected;
    }

    void answered(Command command) {
        lastAnsweredOrigin = command.correlation();
    }

    boolean hasLastAnswer() {
        return lastAnsweredOrigin == lastOrigin;
    }

    void setRoom(boolean room) {
        if (room && !hasRoom) {
            submit(0, new Request.Drained());
        }
        hasRoom = room;
    }

    /** Reads the oldest split body, long after its delivery perhaps. Returns false if there is none. */
    boolean readSplitBody() {
        Message message = unreadBodies.pollFirst();
        if (message != null) {
            GeneratedMessage.checkIntact(message, broker.bodyOf(message));
            submit(0, new Request.SplitBodySent());
        }
        return message != null;
    }

    /** The messages that the engine has decided to send, and that have not arrived. */
    List<Message> undelivered() {
        return reserved.stream().map(Reserved::message).toList();
    }

    boolean mayAutoAck(ModelCopy copy) {
        return autoAckedQueues.contains(copy.queue.name())
                || (copy.mayBeDead && autoAckedQueues.contains(SimulationQueue.DEAD.name()));
    }

    @Override
    public void send(List<Output> outputs) {
        for (Output output : outputs) {
            long decidedAt = 0;
            if (output.event() instanceof Event.WithMessage carrier) {
                decidedAt = reserved.removeFirst().decidedAt();
                if (carrier.message().isSplit()) {
                    unreadBodies.addLast(carrier.message());
                } else {
                    GeneratedMessage.checkIntact(
                            carrier.message(),
                            WireStrings.copy(carrier.message().inlineBody()));
                }
            }
            received.addLast(new Received(output, decidedAt));
        }
    }

    @Override
    public boolean hasRoom() {
        return hasRoom;
    }

    @Override
    public void reserve(Message message) {
        reserved.addLast(new Reserved(message, model.nextDecision()));
    }

    /** An output. If it carries a message, {@code decidedAt} is its position among all of the engine's deliveries. */
    record Received(Output output, long decidedAt) {}

    private record Reserved(Message message, long decidedAt) {}
}
