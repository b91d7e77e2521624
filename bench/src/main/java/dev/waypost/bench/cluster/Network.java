package dev.waypost.bench.cluster;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The proxies between the nodes, one for each ordered pair. Clients do not go through them. */
final class Network implements AutoCloseable {
    private final Map<Call, Link> links = new HashMap<>();

    private record Call(Node caller, Node called) {}

    /** Creates the proxy, and returns the port on which the caller reaches the other node. */
    int connect(Node caller, Node called) throws IOException {
        Link link = new Link(called.peerPort);
        links.put(new Call(caller, called), link);
        return link.port();
    }

    /** Blocks all bytes from the first node to the second, whichever of them opened the connection. */
    void silence(Node speaker, Node listener) {
        link(speaker, listener).outward.shut();
        link(listener, speaker).homeward.shut();
    }

    /** Like a firewall's rule: connections opened in the other direction still work both ways. */
    void barCalls(Node caller, Node called) {
        link(caller, called).outward.shut();
        link(caller, called).homeward.shut();
    }

    void resetConnections() {
        links.values().forEach(Link::reset);
    }

    /** Unblocks every link. Bytes that were held up arrive now, however stale they are. */
    void heal() {
        for (Link link : links.values()) {
            link.outward.open();
            link.homeward.open();
        }
    }

    @Override
    public void close() {
        links.values().forEach(Link::close);
    }

    private Link link(Node caller, Node called) {
        return requireNonNull(links.get(new Call(caller, called)));
    }
}
