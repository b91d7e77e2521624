package dev.waypost.bus;

import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.SingleConnection;
import dev.waypost.bus.jdbc.Dialect;
import dev.waypost.bus.jdbc.Schema;
import dev.waypost.bus.zone.GroupFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the watchdog, prints the schema, or moves keyed topics. */
public final class Main {
    private static final String USAGE = """
            Usage:
              relay (--broker URI... | --groups FILE) [--database JDBC_URL]... [--table-prefix waypost_]
                  Sends what is left in the databases' outboxes, until it is stopped. To keep passwords off the
                  command line, set WAYPOST_BROKERS and WAYPOST_DATABASES instead, with spaces between the values.
              schema --dialect postgresql|mysql|mariadb|h2 [--table-prefix waypost_] [--from 0]
                  Prints the SQL that leads from that version of the tables to the current one.
              topics [--database JDBC_URL] [--table-prefix waypost_] [--hold TOPIC | --move TOPIC --to GROUP,...]
                  Lists the keyed topics with their broker groups, after it has held or moved one.""";

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        try {
            switch (arguments.length == 0 ? "--help" : arguments[0]) {
                case "relay" -> relay(options(arguments, "--broker", "--groups", "--database", "--table-prefix"));
                case "schema" -> schema(options(arguments, "--dialect", "--table-prefix", "--from"));
                case "topics" -> topics(options(arguments, "--database", "--table-prefix", "--hold", "--move", "--to"));
                case "--help" -> System.out.println(USAGE);
                default -> throw new IllegalArgumentException("The commands are relay, schema and topics. See --help");
            }
        } catch (IllegalArgumentException | BusException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private static void relay(Map<String, List<String>> options) throws InterruptedException {
        if (options.containsKey("--broker") && options.containsKey("--groups")) {
            throw new IllegalArgumentException("relay takes --broker or --groups, but not both");
        }
        var databases = databases(options);
        var watchdog = options.containsKey("--groups")
                ? Watchdog.start(new GroupFile(Path.of(last(options, "--groups", ""))), databases)
                : Watchdog.start(
                        all(options, "--broker", "WAYPOST_BROKERS")
                                .map(GroupFile::address)
                                .toList(),
                        databases);
        Runtime.getRuntime().addShutdownHook(new Thread(watchdog::close));
        System.out.println("Waypost relay is watching " + databases);
        Thread.currentThread().join();
    }

    private static List<Watchdog.Watched> databases(Map<String, List<String>> options) {
        String prefix = last(options, "--table-prefix", Schema.DEFAULT_TABLE_PREFIX);
        return all(options, "--database", "WAYPOST_DATABASES")
                .map(url -> new Watchdog.Watched(url, Watchdog.Watched.of(url).dialect(), prefix))
                .toList();
    }

    private static void topics(Map<String, List<String>> options) throws InterruptedException {
        var databases = databases(options);
        boolean moves = options.containsKey("--move");
        if (databases.size() != 1 || moves != options.containsKey("--to") || (moves && options.containsKey("--hold"))) {
            throw new IllegalArgumentException(
                    "topics needs one database, and takes --hold, or --move with --to. See --help");
        }
        var only = databases.get(0);
        only.checkDriver();
        try (var connection = new SingleConnection(only.jdbcUrl())) {
            var topics = new KeyedTopics(
                    new Database(connection, only.dialect(), only.tablePrefix()),
                    WireConvention.of(null, null),
                    anyGroup -> {});
            for (String topic : options.getOrDefault("--hold", List.of())) {
                topics.hold(topic);
            }
            for (String topic : options.getOrDefault("--move", List.of())) {
                topics.move(topic, List.of(last(options, "--to", "").split(",", -1)));
            }
            topics.list()
                    .forEach(it -> System.out.println(
                            it.name() + "\t" + String.join(",", it.brokerGroups()) + (it.held() ? "\theld" : "")));
        }
    }

    private static void schema(Map<String, List<String>> options) {
        String from = last(options, "--from", "0");
        if (!options.containsKey("--dialect") || !from.matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException("schema needs --dialect, and --from is a number. See --help");
        }
        var schema = new Schema(
                Dialect.of(last(options, "--dialect", "")),
                last(options, "--table-prefix", Schema.DEFAULT_TABLE_PREFIX));
        System.out.print(schema.script(Integer.parseInt(from)));
    }

    private static Map<String, List<String>> options(String[] arguments, String... known) {
        var options = new HashMap<String, List<String>>();
        for (int i = 1; i < arguments.length; i += 2) {
            if (!List.of(known).contains(arguments[i]) || i + 1 == arguments.length) {
                throw new IllegalArgumentException(arguments[0] + " takes " + String.join(", ", known)
                        + ", each followed by a value; argument " + (i + 1) + " is not one of those");
            }
            options.computeIfAbsent(arguments[i], name -> new ArrayList<>()).add(arguments[i + 1]);
        }
        return options;
    }

    private static String last(Map<String, List<String>> options, String name, String otherwise) {
        var values = options.getOrDefault(name, List.of(otherwise));
        return values.get(values.size() - 1);
    }

    private static Stream<String> all(Map<String, List<String>> options, String name, String variable) {
        var fromEnvironment = List.of(System.getenv().getOrDefault(variable, "").split("\\s+", -1));
        return options.getOrDefault(name, fromEnvironment).stream().filter(value -> !value.isEmpty());
    }
}
