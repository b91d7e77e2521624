package dev.waypost.amqp.connection;

import java.net.InetSocketAddress;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/**
 * A client that has connected to a cluster's node, which proxies its bytes to the leader's broker.
 *
 * @param server the address that the client connected to
 * @param subject of the client's certificate, if the client has shown one and the node has verified it
 */
public record ProxiedClient(
        InetSocketAddress client,
        InetSocketAddress server,
        boolean encrypted,
        @Nullable X500Principal subject) {}
