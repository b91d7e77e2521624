package dev.waypost.bus.internal.store.history;

import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records handled messages in the history table. Its own thread writes them in batches, outside the handlers'
 * transactions. So the list costs a handler nothing, but may miss messages after a crash or under overload.
 */
public final class HandledHistory {
    private static final Logger LOG = LoggerFactory.getLogger(HandledHistory.class);
    private static final long MAX_QUEUED_BYTES = 16 << 20;
    private static final int BATCH_ROWS = 1000;
    private static final String INSERT = """
            insert into #history (message_id, topic, attributes, payload, payload_bytes, group_name, kind, recorded_at) \
            values (?, ?, ?, ?, ?, ?, 'handled', :now)""";

    private final Database database;
    private final HistoryLevel level;
    private final Queue<Handled> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final BackgroundLoop loop = new BackgroundLoop("history", this::write);

    private record Handled(Envelope envelope, int payloadBytes, String group) {
        long sizeBytes() {
            return envelope.sizeBytes();
        }
    }

    public HandledHistory(Database database, HistoryLevel level) {
        this.database = database;
        this.level = level;
    }

    public void start() {
        loop.start();
    }

    public void handled(Envelope envelope, String group) {
        if (level != HistoryLevel.NONE && queuedBytes.get() < MAX_QUEUED_BYTES) {
            var handled = new Handled(level.recorded(envelope), envelope.body().length, group);
            queuedBytes.addAndGet(handled.sizeBytes());
            queue.add(handled);
        }
    }

    private Duration write() throws SQLException {
        var batch = Stream.generate(queue::poll)
                .limit(BATCH_ROWS)
                .takeWhile(Objects::nonNull)
                .toList();
        if (!batch.isEmpty()) {
            queuedBytes.addAndGet(-batch.stream().mapToLong(Handled::sizeBytes).sum());
            database.inTransaction(connection -> {
                try (var statement = connection.prepareStatement(database.sql(INSERT))) {
                    for (var handled : batch) {
                        EnvelopeColumns.bind(statement, 1, handled.envelope());
                        statement.setInt(5, handled.payloadBytes());
                        statement.setString(6, handled.group());
                        statement.addBatch();
                    }
                    return statement.executeBatch();
                }
            });
        }
        return batch.size() == BATCH_ROWS ? Duration.ZERO : Duration.ofMillis(250);
    }

    public void stop(Deadline deadline) {
        try {
            boolean stopped = loop.stop(deadline);
            while (stopped && !queue.isEmpty() && !deadline.hasPassed()) {
                write();
            }
        } catch (SQLException e) {
            LOG.warn("The last handled messages will not be listed", e);
        }
    }
}
