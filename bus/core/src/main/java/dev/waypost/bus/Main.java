package dev.waypost.bus;

import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.SingleConnection;
import dev.waypost.bus.jdbc.Dialect;
import dev.waypost.bus.jdbc.Schema;
import dev.waypost.bus.zone.GroupFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import joptsimple.OptionException;
import joptsimple.OptionParser;
import joptsimple.OptionSet;
import joptsimple.OptionSpec;

/** The bus's command line: it runs the watchdog, prints the schema, or moves keyed topics. */
public final class Main {
    private static final String USAGE = """
            Usage: java -cp 'lib/*' dev.waypost.bus.Main COMMAND [OPTION]...

              relay   Sends what is left in the databases' outboxes, until it is stopped.
              schema  Prints the SQL that leads from one version of the tables to the current one.
              topics  Lists the keyed topics with their broker groups, after it has held or moved one.

            COMMAND --help lists a command's options.""";

    private final OptionParser parser = new OptionParser(/* allowAbbreviations= */ false);
    private final OptionSpec<Void> help =
            parser.accepts("help", "Shows these options.").forHelp();
    private final OptionSpec<String> tablePrefix = parser.accepts("table-prefix", "The start of the tables' names.")
            .withRequiredArg()
            .describedAs("PREFIX")
            .defaultsTo(Schema.DEFAULT_TABLE_PREFIX);

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        try {
            switch (arguments.length == 0 ? "--help" : arguments[0]) {
                case "relay" -> new Main().relay(arguments);
                case "schema" -> new Main().schema(arguments);
                case "topics" -> new Main().topics(arguments);
                case "--help" -> System.out.println(USAGE);
                default -> throw new IllegalArgumentException("The commands are relay, schema and topics. See --help");
            }
        } catch (IllegalArgumentException | OptionException | BusException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private void relay(String[] arguments) throws InterruptedException {
        var broker = parser.accepts(
                        "broker", "A broker's address, once for each node. By default those in WAYPOST_BROKERS.")
                .withRequiredArg()
                .describedAs("URI");
        var groups = parser.accepts("groups", "The file that lists the broker groups, in place of --broker.")
                .withRequiredArg()
                .describedAs("FILE");
        var database = acceptDatabase();
        var options = parse(arguments);
        if (options.has(broker) && options.has(groups)) {
            throw new IllegalArgumentException("relay takes --broker or --groups, but not both");
        }

        var databases = databases(options, database);
        var watchdog = options.has(groups)
                ? Watchdog.start(new GroupFile(Path.of(last(options, groups))), databases)
                : Watchdog.start(
                        givenOrFromEnvironment(options, broker, "WAYPOST_BROKERS")
                                .map(GroupFile::address)
                                .toList(),
                        databases);
        Runtime.getRuntime().addShutdownHook(new Thread(watchdog::close));
        System.out.println("Waypost relay is watching " + databases);
        Thread.currentThread().join();
    }

    private void schema(String[] arguments) {
        var dialect = parser.accepts("dialect", "postgresql, mysql, mariadb or h2.")
                .withRequiredArg()
                .describedAs("NAME")
                .required();
        var from = parser.accepts("from", "The version that the database already has.")
                .withRequiredArg()
                .ofType(Integer.class)
                .defaultsTo(0);
        var options = parse(arguments);

        var schema = new Schema(Dialect.of(last(options, dialect)), last(options, tablePrefix));
        System.out.print(schema.script(last(options, from)));
    }

    private void topics(String[] arguments) throws InterruptedException {
        var database = acceptDatabase();
        var hold = parser.accepts("hold", "Keeps this topic's keyed messages in the outbox.")
                .withRequiredArg()
                .describedAs("TOPIC");
        var move = parser.accepts("move", "Moves this held topic to the broker groups of --to.")
                .withRequiredArg()
                .describedAs("TOPIC");
        var to = parser.accepts("to", "The broker groups for --move.")
                .withRequiredArg()
                .describedAs("GROUP,...");
        var options = parse(arguments);
        var databases = databases(options, database);
        if (databases.size() != 1 || options.has(move) != options.has(to) || (options.has(move) && options.has(hold))) {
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
            for (String topic : options.valuesOf(hold)) {
                topics.hold(topic);
            }
            for (String topic : options.valuesOf(move)) {
                topics.move(topic, List.of(last(options, to).split(",", -1)));
            }
            for (var topic : topics.list()) {
                System.out.println(
                        topic.name() + "\t" + String.join(",", topic.brokerGroups()) + (topic.held() ? "\theld" : ""));
            }
        }
    }

    private OptionSpec<String> acceptDatabase() {
        return parser.accepts("database", "A database, with its login. By default those in WAYPOST_DATABASES.")
                .withRequiredArg()
                .describedAs("JDBC_URL");
    }

    private List<Watchdog.Watched> databases(OptionSet options, OptionSpec<String> database) {
        return givenOrFromEnvironment(options, database, "WAYPOST_DATABASES")
                .map(url -> new Watchdog.Watched(url, Watchdog.Watched.of(url).dialect(), last(options, tablePrefix)))
                .toList();
    }

    /** Exits after {@code --help}. An error never repeats a stray argument, which may be an address with a password. */
    private OptionSet parse(String[] arguments) {
        String command = arguments[0];
        var stray = new IllegalArgumentException(
                "An argument is neither an option nor its value. See " + command + " --help");
        OptionSet options;
        try {
            options = parser.parse(Arrays.copyOfRange(arguments, 1, arguments.length));
        } catch (OptionException e) {
            throw e.options().stream().allMatch(name -> name.matches("[\\w-]+")) ? e : stray;
        }
        if (options.has(help)) {
            try {
                parser.printHelpOn(System.out);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            System.exit(0);
        }
        if (!options.nonOptionArguments().isEmpty()) {
            throw stray;
        }
        return options;
    }

    /** Of an option that is given twice, the later value counts. */
    private static <T> T last(OptionSet options, OptionSpec<T> option) {
        var values = options.valuesOf(option);
        return values.get(values.size() - 1);
    }

    /** The variable has spaces between its values, and keeps passwords off the command line. */
    private static Stream<String> givenOrFromEnvironment(
            OptionSet options, OptionSpec<String> option, String variable) {
        var values = options.has(option)
                ? options.valuesOf(option).stream()
                : Stream.of(System.getenv().getOrDefault(variable, "").split("\\s+", -1));
        return values.filter(value -> !value.isEmpty());
    }
}
