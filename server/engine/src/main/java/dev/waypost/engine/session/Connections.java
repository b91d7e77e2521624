package dev.waypost.engine.session;

import dev.waypost.engine.refusal.Refusal;
import java.util.List;

/** The connections that are logged in, and the means to end one from outside. */
public interface Connections {
    List<Connection> all();

    /** Ends a connection, and tells its client why. What it holds returns without blame. */
    void force(Connection connection, String reason);

    /** Ends a channel for something other than a request. */
    void refuse(Channel channel, Refusal refusal);
}
