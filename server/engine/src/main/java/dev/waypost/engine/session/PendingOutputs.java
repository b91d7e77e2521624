package dev.waypost.engine.session;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Output;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds back the confirms, deliveries and replies of the current round. They may be sent only once the round's facts
 * are durable.
 */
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
     * Takes the round's outputs, and returns the action that sends them. The journal runs it once the round is durable.
     */
    public Runnable drain() {
        confirming.forEach(Channel::flushConfirms);
        confirming.clear();
        List<PeerOutputs> batches = new ArrayList<>(connections.size());
        for (Connection connection : connections) {
            batches.add(new PeerOutputs(connection.peer(), connection.takeOutputs()));
        }
        connections.clear();
        List<Runnable> due = List.copyOf(answers);
        answers.clear();
        return () -> {
            batches.forEach(batch -> batch.peer().send(batch.outputs()));
            due.forEach(Runnable::run);
        };
    }

    void markHasOutputs(Connection connection) {
        connections.add(connection);
    }

    void markHasConfirms(Channel channel) {
        confirming.add(channel);
    }

    private record PeerOutputs(ClientPeer peer, List<Output> outputs) {}
}
