package dev.waypost.engine.session;

import dev.waypost.engine.api.refusal.Refusal;
import java.util.List;

/** The connections that are logged in, and the means for the broker to close a connection or a channel. */
public interface ActiveConnections {
    List<Connection> all();

    /** Logs in a connection as an earlier leader did, with the permissions that its user has now. */
    void restore(Connection connection, Connection.Login login);

    /** Closes a connection, and tells its client why. Its unacked messages are requeued without counting a failure. */
    void forceClose(Connection connection, String reason);

    /** Closes a channel for a reason that no request caused, such as a consumer timeout. */
    void closeChannel(Channel channel, Refusal refusal);
}
