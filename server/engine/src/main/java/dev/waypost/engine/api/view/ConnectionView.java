package dev.waypost.engine.api.view;

import dev.waypost.engine.api.client.ConnectionOrigin;
import java.util.List;

/** An immutable snapshot of a connection. Its id is unique while the broker runs. */
public record ConnectionView(
        long id,
        String user,
        String host,
        ConnectionOrigin origin,
        long connectedAtMillis,
        List<ChannelView> channels) {}
