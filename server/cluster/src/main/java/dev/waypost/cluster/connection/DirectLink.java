package dev.waypost.cluster.connection;

import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import java.util.List;

/** The link from a node to itself. It is a call in each direction, and nothing is encoded. */
public final class DirectLink implements LeaderLink {
    private final LayerServer server;
    private final NodeLink back;

    public DirectLink(String node, LayerServer server, Receiver receiver) {
        this.server = server;
        this.back = new NodeLink() {
            @Override
            public String node() {
                return node;
            }

            @Override
            public void send(List<ToNode> messages) {
                receiver.onMessages(messages);
            }

            @Override
            public void close() {
                receiver.onBroken();
            }
        };
        server.accept(back);
    }

    @Override
    public void send(List<ToLeader> messages) {
        server.receive(back, messages);
    }

    @Override
    public void close() {
        server.closed(back);
    }
}
