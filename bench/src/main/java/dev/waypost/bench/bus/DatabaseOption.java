package dev.waypost.bench.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLEncoder;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The option that names the database for a scenario's tables. */
final class DatabaseOption {
    @Spec(Spec.Target.MIXEE)
    @Nullable
    CommandSpec command;

    @Option(
            names = "--database",
            description = "A JDBC URL of PostgreSQL or MariaDB, with its login. By default, what PGHOST, PGPORT,"
                    + " PGDATABASE, PGUSER and PGPASSWORD say, as pg_virtualenv sets them.")
    @Nullable
    String url;

    /** Opens a pool on empty tables, which are dropped again on closing. */
    BenchTables open(int connections) throws SQLException {
        return BenchTables.fresh(url == null ? fromEnvironment() : url, connections);
    }

    private String fromEnvironment() {
        var variables = System.getenv();
        if (!variables.containsKey("PGHOST")) {
            throw new ParameterException(requireNonNull(command).commandLine(), "Give --database, or set PGHOST");
        }
        return "jdbc:postgresql://%s:%s/%s?user=%s&password=%s"
                .formatted(
                        variables.get("PGHOST"),
                        variables.getOrDefault("PGPORT", "5432"),
                        URLEncoder.encode(variables.getOrDefault("PGDATABASE", "postgres"), UTF_8),
                        URLEncoder.encode(variables.getOrDefault("PGUSER", System.getProperty("user.name")), UTF_8),
                        URLEncoder.encode(variables.getOrDefault("PGPASSWORD", ""), UTF_8));
    }
}
