package dev.waypost.bus.internal.store.inbox;

import dev.waypost.bus.jdbc.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Detects that the database has rolled back the transaction in which messages were published. After a deadlock that the
 * application swallows, MySQL and H2 go on in a new transaction, and would commit the messages without the
 * application's writes. So the first publish writes an inbox row, which must still be there just before the commit.
 */
public final class RollbackDetector {
    private final Inbox inbox;
    private final boolean needed;
    private @Nullable String marker;

    public RollbackDetector(Inbox inbox, Dialect dialect) {
        this.inbox = inbox;
        this.needed = dialect.goesOnAfterRollback();
    }

    public void writeMarker(Connection connection) throws SQLException {
        if (needed && marker == null) {
            String random = UUID.randomUUID().toString().replace("-", "");
            inbox.mark(connection, random, Duration.ZERO);
            marker = random;
        }
    }

    /** Throws if a rollback has removed the marker. */
    public void verifyAndRemoveMarker(Connection connection) throws SQLException {
        if (marker != null && !inbox.unmark(connection, marker)) {
            throw new SQLException(
                    "The database has rolled the transaction back since it published, as after a deadlock");
        }
        marker = null;
    }

    /** Called when a rollback to a savepoint has removed the marker, along with every message. */
    public void reset() {
        marker = null;
    }
}
