package dev.waypost.engine.api.view;

import dev.waypost.engine.api.client.ConnectionOrigin;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable snapshot of a connection. Its id is unique while the broker runs. Its node is null unless a connection
 * layer holds it.
 */
public record ConnectionView(
        long id,
        String user,
        String host,
        @Nullable String node,
        ConnectionOrigin origin,
        long connectedAtMillis,
        List<ChannelView> channels) {
    /** With the part of the same connection that another shard has. */
    public ConnectionView plus(ConnectionView other) {
        Map<Integer, ChannelView> byNumber = new TreeMap<>();
        Stream.concat(channels.stream(), other.channels.stream())
                .forEach(part -> byNumber.merge(part.number(), part, ChannelView::plus));
        return new ConnectionView(
                id,
                user,
                host,
                node,
                origin,
                Math.min(connectedAtMillis, other.connectedAtMillis),
                List.copyOf(byNumber.values()));
    }
}
