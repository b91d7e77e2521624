package dev.waypost.bus.internal.store;

import dev.waypost.bus.internal.input.Digest;
import dev.waypost.bus.internal.store.sql.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The bindings that instances have made, and when an instance last reported a handler for each. */
public final class BindingTable {
    /** A binding counts as handled for this long after a report. Instances report several times within it. */
    public static final Duration REPORT_TTL = Duration.ofSeconds(10);

    private final Database database;

    public record Entry(String queue, String group, String topic, List<String> tags, boolean allTags) {
        private String hash() {
            return Digest.hex(queue, topic, String.join(",", tags), String.valueOf(allTags));
        }
    }

    BindingTable(Database database) {
        this.database = database;
    }

    /** Records that this instance handles the binding now. */
    public void report(Entry entry) throws SQLException {
        database.withConnection(connection -> {
            String renew = "update #bindings set handled_at = :now where binding_hash = ?";
            return database.update(connection, renew, entry.hash()) > 0 ? 0 : insert(connection, entry);
        });
    }

    /** Ignores a duplicate key, since another instance may have inserted the row first. */
    private int insert(Connection connection, Entry entry) throws SQLException {
        try {
            return database.update(
                    connection,
                    """
                    insert into #bindings (binding_hash, queue_name, group_name, topic, tags, all_tags, handled_at) \
                    values (?, ?, ?, ?, ?, ?, :now)""",
                    entry.hash(),
                    entry.queue(),
                    entry.group(),
                    entry.topic(),
                    String.join(",", entry.tags()),
                    entry.allTags() ? 1 : 0);
        } catch (SQLException e) {
            if (Database.isDuplicateKey(e)) {
                return 0;
            }
            throw e;
        }
    }

    /** Each binding, and whether a running instance handles it. */
    public Map<Entry, Boolean> all() throws SQLException {
        var all = new LinkedHashMap<Entry, Boolean>();
        database.query(
                        "select queue_name, group_name, topic, tags, all_tags, :now - handled_at from #bindings"
                                + " order by group_name, topic",
                        row -> Map.entry(read(row), row.getLong(6) < REPORT_TTL.toMillis()))
                .forEach(row -> all.put(row.getKey(), row.getValue()));
        return all;
    }

    private static Entry read(ResultSet row) throws SQLException {
        String tags = row.getString(4);
        return new Entry(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                tags.isEmpty() ? List.of() : List.of(tags.split(",", -1)),
                row.getInt(5) != 0);
    }

    public void remove(Entry entry) throws SQLException {
        database.withConnection(connection ->
                database.update(connection, "delete from #bindings where binding_hash = ?", entry.hash()));
    }
}
