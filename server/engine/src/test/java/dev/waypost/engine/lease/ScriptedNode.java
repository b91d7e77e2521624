package dev.waypost.engine.lease;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.harness.SimulatedEngine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A node's connection layer at its barest: it acknowledges, resends and gives credit only when a test says so. */
final class ScriptedNode {
    static final int CHANNEL = 1;

    final List<ToNode> messages = new ArrayList<>();

    private final SimulatedEngine broker;
    private final Map<Long, Long> sentCounts = new HashMap<>();
    private NodeLink link;
    private long lease = ToLeader.Attach.NEW_LEASE;
    private long receivedCount;

    ScriptedNode(SimulatedEngine broker) {
        this.broker = broker;
        attach();
    }

    /** Opens a new link, and runs until the broker is idle. */
    void attach() {
        link = new NodeLink() {
            @Override
            public String node() {
                return "node";
            }

            @Override
            public void send(List<ToNode> sent) {
                sent.forEach(ScriptedNode.this::receive);
            }

            @Override
            public void close() {}
        };
        tell(new ToLeader.Attach(lease, receivedCount));
        broker.runUntilIdle();
    }

    /** Returns the new connection's number, with its login and the opening of {@link #CHANNEL} on their way. */
    long connect() {
        long connection = sentCounts.size() + 1L;
        send(connection, 0, List.of(SimulatedEngine.LOGIN));
        send(connection, new Request.OpenChannel());
        return connection;
    }

    void send(long connection, Request... requests) {
        send(connection, CHANNEL, List.of(requests));
    }

    NodeLink link() {
        return link;
    }

    void acknowledge() {
        tell(new ToLeader.Received(receivedCount));
        broker.runUntilIdle();
    }

    void tell(ToLeader message) {
        NodeLink on = link;
        broker.onEngine(engine -> engine.receive(on, List.of(message)));
    }

    /** All so far, of all connections. */
    <E extends Event> List<E> events(Class<E> type) {
        return messages.stream()
                .filter(ToNode.Outputs.class::isInstance)
                .flatMap(group -> ((ToNode.Outputs) group).outputs().stream())
                .map(Output::event)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    private void send(long connection, int channel, List<Request> requests) {
        List<Command> commands = requests.stream()
                .map(request -> new Command(channel, 1, true, request))
                .toList();
        long earlierCount = sentCounts.merge(connection, (long) commands.size(), Long::sum) - commands.size();
        tell(new ToLeader.Requests(connection, earlierCount, commands, 0));
    }

    private void receive(ToNode message) {
        messages.add(message);
        if (message instanceof ToNode.Attached attached) {
            lease = attached.lease();
        } else if (message instanceof ToNode.Outputs) {
            receivedCount++;
        }
    }
}
