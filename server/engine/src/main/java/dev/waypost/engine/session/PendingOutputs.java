package dev.waypost.engine.session;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Output;
import java.util.ArrayList;
import java.util.List;

/** Holds back the confirms, deliveries and replies of the current round until the round's facts are durable. */
public final class PendingOutputs {
    private final List<Connection> connections = new ArrayList<>();
    private final List<Channel> confirming = new ArrayList<>();

    private final List<Runnable> answers = new ArrayList<>();

    private boolean hasUrgentAnswer;

    /** Whether somebody is waiting for the round's outputs. */
    public boolean isUrgent() {
        return !connections.isEmpty() || !confirming.isEmpty() || hasUrgentAnswer;
    }

    /** Holds back an answer that goes to no connection, such as that of an admin request. */
    public void add(Runnable answer) {
        add(answer, true);
    }

    /** An answer that is not urgent lets the round's batch linger. The round must have recorded a fact. */
    public void add(Runnable answer, boolean isUrgent) {
        answers.add(answer);
        hasUrgentAnswer |= isUrgent;
    }

    /** Adds one confirm for each channel's publishes of this round. */
    public void queueConfirms() {
        confirming.forEach(Channel::queueConfirms);
        confirming.clear();
    }

    /**
     * Takes the round's outputs, and returns the action that sends them. {@code LocalLog} runs it once the round is
     * durable; in a cluster, {@code LeaderEpoch} does.
     */
    public Runnable drain() {
        queueConfirms();
        List<Runnable> sends = new ArrayList<>(connections.size() + answers.size());
        for (Connection connection : connections) {
            ClientPeer peer = connection.peer();
            List<Output> outputs = connection.takeOutputs();
            sends.add(() -> peer.send(outputs));
        }
        connections.clear();
        sends.addAll(answers);
        answers.clear();
        hasUrgentAnswer = false;
        return () -> sends.forEach(Runnable::run);
    }

    void markHasOutputs(Connection connection) {
        connections.add(connection);
    }

    void markHasConfirms(Channel channel) {
        confirming.add(channel);
    }
}
