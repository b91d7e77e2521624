package dev.waypost.bus.internal.store.history;

import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import dev.waypost.bus.internal.transport.Envelope;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the waiting, failed, sent and handled messages of all instances. */
public final class MessageLists {
    /** The tables' own columns go by common names here, so that one set of {@link SearchCriteria} serves them all. */
    public enum Kind {
        WAITING(
                "cast(null as char(1)) as group_name, created_at as time_millis, attempts, 0 as holds_key, key_sequence,"
                        + " octet_length(payload) as payload_bytes from #outbox",
                "time_millis, key_sequence, id"),
        FAILED(
                "group_name, recorded_at as time_millis, 0 as attempts, holds_key, key_sequence, payload_bytes"
                        + " from #failed where " + FailedTable.IS_OPEN,
                "time_millis desc, key_sequence desc, id desc"),
        SENT("sent"),
        HANDLED("handled");

        private final String source;
        private final String order;

        Kind(String source, String order) {
            this.source = source;
            this.order = order;
        }

        Kind(String kindInHistory) {
            this(
                    "group_name, recorded_at as time_millis, 0 as attempts, 0 as holds_key,"
                            + " coalesce(payload_bytes, octet_length(payload)) as payload_bytes"
                            + " from #history where kind = '" + kindInHistory + "'",
                    "time_millis desc, id desc");
        }
    }

    /** The envelope has the first 64 KiB of the body, if that was recorded. */
    public record ListedRow(
            long id,
            Envelope envelope,
            int payloadBytes,
            @Nullable String group,
            Instant time,
            int attempts,
            @Nullable String error,
            boolean holdsKey) {}

    public record Counts(long waiting, long stuck, Duration oldest, long failed, long heldKeys) {}

    private final Database database;

    public MessageLists(Database database) {
        this.database = database;
    }

    public List<ListedRow> list(SearchCriteria criteria, int limit) throws SQLException {
        var kind = criteria.list();
        return database.query(
                """
                select * from (select id, message_id, topic, attributes, last_error, \
                substring(payload from 1 for 65536) as payload, %s) listed where %s order by %s limit %s""".formatted(kind.source, criteria.sql(), kind.order, limit),
                row -> new ListedRow(
                        row.getLong("id"),
                        EnvelopeColumns.read(row),
                        row.getInt("payload_bytes"),
                        row.getString("group_name"),
                        Instant.ofEpochMilli(row.getLong("time_millis")),
                        row.getInt("attempts"),
                        row.getString("last_error"),
                        row.getInt("holds_key") != 0),
                criteria.parameters());
    }

    public Counts counts() throws SQLException {
        return database.query(
                        """
                        select count(*), count(last_error), :now - min(created_at), \
                        (select count(*) from #failed where %s), (select count(*) from #failed where holds_key = 1) \
                        from #outbox""".formatted(FailedTable.IS_OPEN),
                        row -> new Counts(
                                row.getLong(1),
                                row.getLong(2),
                                Duration.ofMillis(Math.max(0, row.getLong(3))),
                                row.getLong(4),
                                row.getLong(5)))
                .get(0);
    }
}
