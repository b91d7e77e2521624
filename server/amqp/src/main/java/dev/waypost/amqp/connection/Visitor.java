package dev.waypost.amqp.connection;

import java.net.InetSocketAddress;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/**
 * A client whose socket ends at a node of the cluster, which passes its bytes on.
 *
 * @param server the address that the client connected to
 * @param subject of the client's certificate, if it has shown one and that node has verified it
 */
public record Visitor(
        InetSocketAddress client,
        InetSocketAddress server,
        boolean encrypted,
        @Nullable X500Principal subject) {}
