package dev.waypost.engine.view;

import dev.waypost.engine.client.Origin;
import java.util.List;

/** An immutable snapshot of a connection. Its id is unique while the broker runs. */
public record ConnectionView(
        long id, String user, String host, Origin origin, long connectedAtMillis, List<ChannelView> channels) {}
