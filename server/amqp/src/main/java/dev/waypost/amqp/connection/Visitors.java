package dev.waypost.amqp.connection;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Finds the real client behind each connection to a port that is only for proxied clients. */
public interface Visitors {
    /** Returns null if no node has proxied this connection, which must then be refused. */
    @Nullable
    Visitor find(InetSocketAddress from, int toPort);
}
