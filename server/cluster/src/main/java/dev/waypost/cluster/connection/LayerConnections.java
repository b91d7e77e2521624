package dev.waypost.cluster.connection;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The connections of one node, and what has to be sent to the leader for them. */
final class LayerConnections {
    /** Beyond this, a connection sends more only once the leader has applied all that it has sent. */
    private static final int MAX_UNAPPLIED_BYTES = 8 << 20;

    private final Map<ClientPeer, LayerConnection> byPeer = new HashMap<>();
    /** In the order of their numbers, which is the order in which the leader has to hear of them. */
    private final Map<Long, LayerConnection> byNumber = new LinkedHashMap<>();

    private final Set<LayerConnection> touched = new LinkedHashSet<>();
    private long lastNumber;
    private long unappliedBytes;

    void add(Submission submission, long nowMillis) {
        LayerConnection connection = byPeer.get(submission.peer());
        if (connection == null) {
            connection = new LayerConnection(submission.peer(), ++lastNumber, nowMillis);
            byPeer.put(connection.peer, connection);
            byNumber.put(connection.number, connection);
        }
        connection.add(submission);
        touch(connection);
    }

    void receive(ToNode.Outputs outputs) {
        LayerConnection connection = byNumber.get(outputs.connection());
        if (connection != null) {
            unappliedBytes -= connection.receive(outputs);
            touch(connection);
        }
    }

    /** Adds the requests and the credit that are due. */
    void send(List<ToLeader> outgoing) {
        for (LayerConnection connection : touched) {
            while (connection.hasUnsent() && (unappliedBytes < MAX_UNAPPLIED_BYTES || !connection.hasSent())) {
                ToLeader.Requests requests = connection.sendNext();
                unappliedBytes += requests.sizeBytes();
                outgoing.add(requests);
            }
            long creditBytes = connection.takeCreditDue();
            if (creditBytes > 0) {
                outgoing.add(new ToLeader.Credit(connection.number, creditBytes));
            }
        }
        touched.clear();
    }

    void attach() {
        touched.clear();
        touched.addAll(byNumber.values());
        touched.forEach(LayerConnection::clearCredit);
    }

    void detach() {
        byNumber.values().forEach(LayerConnection::detach);
        unappliedBytes = 0;
    }

    boolean areAllApplied() {
        return byNumber.values().stream().noneMatch(connection -> connection.hasSent() || connection.hasUnsent());
    }

    /** Closes the connections that were opened by this time. Call it only while detached. */
    void abortOpenedBy(long millis, String reason) {
        for (LayerConnection connection : List.copyOf(byNumber.values())) {
            if (connection.openedAtMillis <= millis) {
                connection.abort(reason);
                touch(connection);
            }
        }
    }

    private void touch(LayerConnection connection) {
        if (connection.hasEnded()) {
            byPeer.remove(connection.peer);
            byNumber.remove(connection.number);
            touched.remove(connection);
        } else {
            touched.add(connection);
        }
    }
}
