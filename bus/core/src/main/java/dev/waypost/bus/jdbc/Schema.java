package dev.waypost.bus.jdbc;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The bus's tables, version by version, for a migration tool such as Flyway. */
public final class Schema {
    /** The version that this release works with. */
    public static final int VERSION = 2;

    public static final String DEFAULT_TABLE_PREFIX = "waypost_";

    private final Dialect dialect;
    private final String prefix;

    /** A prefix such as {@code bus.waypost_} puts the tables into that schema. */
    public Schema(Dialect dialect, String tablePrefix) {
        if (!tablePrefix.matches("([A-Za-z][A-Za-z0-9_]{0,62}\\.)?[A-Za-z][A-Za-z0-9_]{0,39}")) {
            throw new IllegalArgumentException(
                    "The table prefix '" + tablePrefix
                            + "' must be a letter and up to 39 letters, digits or _, after a schema's name and a dot if it has one");
        }
        this.dialect = dialect;
        this.prefix = tablePrefix;
    }

    /** A script that leads from a version, 0 for an empty database, to the current one. */
    public String script(int fromVersion) {
        return statements(fromVersion).stream().map(sql -> sql + ";\n").collect(Collectors.joining("\n"));
    }

    /** The script's statements. Each does nothing if it has run before, but MySQL refuses to add a column twice. */
    public List<String> statements(int fromVersion) {
        if (fromVersion < 0 || fromVersion > VERSION) {
            throw new IllegalArgumentException("The schema's versions are 0 to " + VERSION + ", not " + fromVersion);
        }
        var versions = List.of(version1(), version2());
        var statements = new ArrayList<String>();
        for (int version = fromVersion + 1; version <= VERSION; version++) {
            statements.addAll(versions.get(version - 1));
            statements.add(("insert into %1$sschema (version) select %2$s from (select 1 as one) as single_row"
                            + " where not exists (select 1 from %1$sschema where version = %2$s)")
                    .formatted(prefix, version));
        }
        return statements;
    }

    /** Not part of the script: it needs a right that the owner of an existing schema may lack. */
    public Optional<String> createSchemaStatement() {
        int dot = prefix.indexOf('.');
        return dot < 0 ? Optional.empty() : Optional.of("create schema if not exists " + prefix.substring(0, dot));
    }

    private List<String> version1() {
        var statements = new ArrayList<String>();
        String message = messageColumns();
        statements.addAll(table(
                "outbox",
                "id bigint primary key,\n" + message + """
                key_hash bigint,
                key_sequence bigint,
                cancels smallint not null,
                attempts int not null,
                lease_owner bigint,
                created_at bigint not null,
                due_at bigint not null""",
                Map.of("due", "due_at", "key", "key_hash, key_sequence")));
        statements.addAll(table("keys", """
                key_hash bigint primary key,
                last_sequence bigint default 0 not null,
                used_at bigint not null""", Map.of()));
        statements.addAll(table("inbox", """
                marker char(32) primary key,
                expires_at bigint not null""", Map.of("expiry", "expires_at")));
        statements.addAll(table(
                "history",
                "id " + dialect.identityType() + " primary key,\n" + message + """
                kind varchar(16) not null,
                group_name varchar(255),
                marker char(32),
                recorded_at bigint not null""",
                Map.of("time", "kind, recorded_at")));
        statements.addAll(table(
                "branches",
                "marker char(32) primary key,\n" + message + "due_at bigint not null",
                Map.of("due", "due_at")));
        statements.addAll(table("guards", """
                branch varchar(160) primary key,
                state varchar(16),
                reservation %s,
                expires_at bigint""".formatted(dialect.bytesType()), Map.of("expiry", "expires_at")));
        statements.addAll(table("topics", """
                topic_hash char(32) primary key,
                topic varchar(255) not null,
                broker_groups varchar(4000) not null,
                held smallint not null""", Map.of()));
        statements.addAll(table("schema", "version int primary key", Map.of()));
        return statements;
    }

    /** Only new tables and columns that may be null: no row is rewritten, and instances of version 1 go on working. */
    private List<String> version2() {
        var statements = new ArrayList<String>();
        statements.addAll(columns("outbox", "application bigint", "route_hash bigint", "unrouted_at bigint"));
        statements.addAll(columns("inbox", "topic_marker char(32)"));
        statements.addAll(columns("history", "payload_bytes int"));
        statements.addAll(
                table("failed", "id bigint primary key,\n" + messageColumns() + """
                payload_bytes int not null,
                application bigint,
                group_name varchar(255),
                dead_queue varchar(255),
                broker_group varchar(64),
                marker char(32),
                topic_marker char(32),
                key_sequence bigint,
                holds_key smallint default 0 not null,
                handled smallint default 0 not null,
                copies int default 1 not null,
                recorded_at bigint not null""", Map.of("time", "recorded_at")));
        statements.addAll(table("bindings", """
                binding_hash char(32) primary key,
                queue_name varchar(255) not null,
                group_name varchar(255) not null,
                topic varchar(255) not null,
                tags %s not null,
                all_tags smallint not null,
                handled_at bigint not null""".formatted(dialect.textType()), Map.of()));
        statements.addAll(table("applications", """
                id bigint primary key,
                name varchar(255),
                brokers %s not null""".formatted(dialect.textType()), Map.of()));
        return statements;
    }

    private String messageColumns() {
        return """
                message_id varchar(255) not null,
                topic varchar(255) not null,
                attributes %s not null,
                payload %s not null,
                last_error %s,
                """.formatted(dialect.textType(), dialect.bytesType(), dialect.textType());
    }

    private List<String> columns(String table, String... columns) {
        return Stream.of(columns)
                .map(column -> dialect.addColumn(prefix + table, column))
                .toList();
    }

    private List<String> table(String name, String columns, Map<String, String> indexes) {
        var named = new TreeMap<String, String>();
        indexes.forEach((suffix, indexed) ->
                named.put(prefix.substring(prefix.indexOf('.') + 1) + name + "_" + suffix, indexed));
        return dialect.createTable(prefix + name, columns.indent(2).stripTrailing(), named);
    }
}
