package dev.waypost.cluster.connection;

import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.util.List;

/** The leader's end of a link from another node. */
final class RemoteNodeLink implements NodeLink, PeerLink.Receiver {
    private final String node;
    private final PeerLink link;
    private final LayerServer server;
    private final LinkCodec codec;

    private RemoteNodeLink(String node, PeerLink link, LayerServer server) {
        this.node = node;
        this.link = link;
        this.server = server;
        this.codec = new LinkCodec(link::send);
    }

    static void accept(PeerCall call, LayerServer server) {
        if (!call.isFromMember()) {
            call.refuse("only a member may serve clients");
            return;
        }
        RemoteNodeLink accepted = new RemoteNodeLink(call.from(), call.link(), server);
        server.accept(accepted);
        call.answer(new Encoder());
        call.link().receiveWith(accepted);
    }

    @Override
    public String node() {
        return node;
    }

    @Override
    public synchronized void send(List<ToNode> messages) {
        codec.writeToNode(messages);
    }

    @Override
    public void close() {
        link.close();
    }

    @Override
    public void onFrame(byte[] frame) {
        server.receive(this, LinkCodec.readToLeader(frame));
    }

    @Override
    public void onClosed(IOException cause) {
        server.closed(this);
    }
}
