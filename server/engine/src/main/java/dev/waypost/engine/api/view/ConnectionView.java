package dev.waypost.engine.api.view;

import dev.waypost.engine.api.client.ConnectionOrigin;
import java.util.List;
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
        List<ChannelView> channels) {}
