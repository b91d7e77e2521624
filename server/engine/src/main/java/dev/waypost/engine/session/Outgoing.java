package dev.waypost.engine.session;

import dev.waypost.engine.client.Output;
import dev.waypost.engine.client.Peer;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds back the confirms, deliveries and replies of the current round. They may be sent only once the round's facts
 * are durable.
 */
public final class Outgoing {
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
    public Runnable collect() {
        confirming.forEach(Channel::announceConfirms);
        confirming.clear();
        List<Parcel> parcels = new ArrayList<>(connections.size());
        for (Connection connection : connections) {
            parcels.add(new Parcel(connection.peer(), connection.takeOutputs()));
        }
        connections.clear();
        List<Runnable> due = List.copyOf(answers);
        answers.clear();
        return () -> {
            parcels.forEach(parcel -> parcel.peer().send(parcel.outputs()));
            due.forEach(Runnable::run);
        };
    }

    void hasOutputs(Connection connection) {
        connections.add(connection);
    }

    void hasConfirms(Channel channel) {
        confirming.add(channel);
    }

    private record Parcel(Peer peer, List<Output> outputs) {}
}
