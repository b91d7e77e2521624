package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.input.Digest;
import dev.waypost.bus.internal.store.sql.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** A row of the table of keyed topics. */
public record KeyedTopicRow(String topic, List<String> groups, boolean held) {
    private static final String SELECT = "select topic, broker_groups, held from #topics";

    private static KeyedTopicRow read(ResultSet row) throws SQLException {
        return new KeyedTopicRow(row.getString(1), List.of(row.getString(2).split(",", -1)), row.getInt(3) != 0);
    }

    static List<KeyedTopicRow> of(Database database, Collection<String> topics) throws SQLException {
        String hashes = topics.stream().map(Digest::hex).collect(Collectors.joining("','", "('", "')"));
        return database.query(SELECT + " where topic_hash in " + hashes, KeyedTopicRow::read);
    }

    public static List<KeyedTopicRow> all(Database database) throws SQLException {
        return database.query(SELECT + " order by topic", KeyedTopicRow::read);
    }

    /** Returns whether the topic has a row. The count does not tell, as MySQL may leave out an unchanged row. */
    public static boolean hold(Database database, String topic) throws SQLException {
        String hold = "update #topics set held = 1 where topic_hash = ?";
        return database.withConnection(connection -> database.update(connection, hold, Digest.hex(topic))) > 0
                || !of(database, List.of(topic)).isEmpty();
    }

    /** Gives a held or a new topic these groups, and ends its hold. Returns false for any other topic. */
    public static boolean assign(Database database, String topic, List<String> groups) throws SQLException {
        new KeyedTopicRow(topic, groups, true).insert(database);
        String assign = "update #topics set broker_groups = ?, held = 0 where topic_hash = ? and held = 1";
        int rows = database.withConnection(
                connection -> database.update(connection, assign, String.join(",", groups), Digest.hex(topic)));
        return rows > 0;
    }

    /** Does nothing if the topic has a row. */
    void insert(Database database) throws SQLException {
        try {
            database.withConnection(connection -> database.update(
                    connection,
                    "insert into #topics (topic_hash, topic, broker_groups, held) values (?, ?, ?, ?)",
                    Digest.hex(topic),
                    topic,
                    String.join(",", groups),
                    held ? 1 : 0));
        } catch (SQLException e) {
            // Another instance was first.
            if (!Database.isDuplicateKey(e)) {
                throw e;
            }
        }
    }
}
