package dev.waypost.bench.cluster;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The proxies between the nodes, one for each ordered pair. Clients do not go through them. */
public final class ProxyNetwork implements ProcessCluster.Wiring, AutoCloseable {
    private final Map<Call, ProxyLink> links = new HashMap<>();

    private record Call(NodeProcess caller, NodeProcess called) {}

    @Override
    public int port(NodeProcess caller, NodeProcess called, FreePorts ports) throws IOException {
        ProxyLink link = new ProxyLink(ports.take(), called.peerPort);
        called.addProxy(link);
        links.put(new Call(caller, called), link);
        return link.port();
    }

    /** Blocks all bytes from the first node to the second, whichever of them opened the connection. */
    public void blockBytes(NodeProcess from, NodeProcess to) {
        link(from, to).toCalled.block();
        link(to, from).toCaller.block();
    }

    public void blockBothWays(NodeProcess one, NodeProcess other) {
        blockBytes(one, other);
        blockBytes(other, one);
    }

    /** Like a firewall's rule: connections opened in the other direction still work both ways. */
    public void blockCalls(NodeProcess caller, NodeProcess called) {
        link(caller, called).toCalled.block();
        link(caller, called).toCaller.block();
    }

    public void resetConnections() {
        links.values().forEach(ProxyLink::reset);
    }

    /** Unblocks every link. Bytes that were held up arrive now, however stale they are. */
    public void heal() {
        for (ProxyLink link : links.values()) {
            link.toCalled.unblock();
            link.toCaller.unblock();
        }
    }

    @Override
    public void close() {
        links.values().forEach(ProxyLink::close);
    }

    private ProxyLink link(NodeProcess caller, NodeProcess called) {
        return requireNonNull(links.get(new Call(caller, called)));
    }
}
