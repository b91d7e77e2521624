package dev.waypost.bus.internal.store.inbox;

import dev.waypost.bus.BusException;
import dev.waypost.bus.jdbc.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Checks just before a handler's commit that its inbox marker is still there. The check comes that late because a
 * framework runs the application's listeners after the handler, and they too can swallow an error that rolls the
 * transaction back.
 */
public final class MarkerCommitCheck implements Transaction.Participant {
    private final Inbox inbox;
    private final Connection connection;
    private final boolean keepsMarker;
    private final Runnable onCommit;
    private @Nullable String marker;

    public MarkerCommitCheck(
            Inbox inbox, Connection connection, @Nullable String marker, boolean keepsMarker, Runnable onCommit) {
        this.inbox = inbox;
        this.connection = connection;
        this.marker = marker;
        this.keepsMarker = keepsMarker;
        this.onCommit = onCommit;
    }

    @Override
    public void beforeCommit() {
        try {
            inbox.verify(connection, marker);
            if (marker != null && !keepsMarker) {
                inbox.unmark(connection, marker);
                marker = null;
            }
        } catch (SQLException e) {
            throw new BusException("The handler's transaction cannot commit", e);
        }
    }

    @Override
    public void afterCommit() {
        onCommit.run();
    }
}
