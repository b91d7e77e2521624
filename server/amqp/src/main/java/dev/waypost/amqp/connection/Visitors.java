package dev.waypost.amqp.connection;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Knows who is behind each connection to a port that is only for forwarded clients. */
public interface Visitors {
    /** Null for a connection that no node has forwarded, which must be refused. */
    @Nullable
    Visitor find(InetSocketAddress from, int toPort);
}
