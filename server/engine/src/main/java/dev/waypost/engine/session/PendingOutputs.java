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

    public boolean isEmpty() {
        return connections.isEmpty() && confirming.isEmpty() && answers.isEmpty();
    }

    /** Holds back an answer that goes to no connection, such as that of an admin request. */
    public void add(Runnable answer) {
        answers.add(answer);
    }

    /**
     * Takes the round's outputs, and returns the action that sends them. {@code LocalLog} runs it once the round is
     * durable; in a cluster, {@code LeaderEpoch} does.
     */
    public Runnable drain() {
        confirming.forEach(Channel::queueConfirms);
        confirming.clear();
        List<Runnable> sends = new ArrayList<>(connections.size() + answers.size());
        for (Connection connection : connections) {
            ClientPeer peer = connection.peer();
            List<Output> outputs = connection.takeOutputs();
            sends.add(() -> peer.send(outputs));
        }
        connections.clear();
        sends.addAll(answers);
        answers.clear();
        return () -> sends.forEach(Runnable::run);
    }

    void markHasOutputs(Connection connection) {
        connections.add(connection);
    }

    void markHasConfirms(Channel channel) {
        confirming.add(channel);
    }
}
