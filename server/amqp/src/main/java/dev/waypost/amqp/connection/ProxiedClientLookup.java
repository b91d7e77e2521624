package dev.waypost.amqp.connection;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Finds the real client behind each connection to a port that is only for proxied clients. */
public interface ProxiedClientLookup {
    /** Returns null if no node has proxied this connection, which must then be refused. */
    @Nullable
    ProxiedClient find(InetSocketAddress from, int toPort);
}
