package dev.waypost.bench.bus;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bus.Bus;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows that every committed event takes effect exactly once, in key order, and that no rolled-back one does. */
@Command(
        name = "bus-kill",
        description =
                "Moves keyed events from three publishers to three subscribers, while they and the broker are killed.")
public final class BusKillScenario implements Callable<Integer> {
    private static final int TIMEOUT_SECONDS = 90;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Mixin
    DatabaseOption database = new DatabaseOption();

    @Option(names = "--events", description = "How many events commit. Every tenth transaction rolls back besides.")
    long events = 20_000;

    @Option(names = "--rate", description = "Transactions a second at most, from all publishers together.")
    int rate = 400;

    @Option(names = "--pause", description = "Milliseconds between a restart and the next kill, on average.")
    int pauseMillis = 1000;

    @Option(names = "--seed", description = "Decides who is killed, and after which pause.")
    long seed = System.currentTimeMillis();

    @Option(names = "--without-inbox", description = "Subscribes with no inbox, to show that the check can fail.")
    boolean withoutInbox;

    private final List<BusApplicationProcess> services = new ArrayList<>();
    private Stopwatch sinceProgress = new Stopwatch();
    private long progress;

    @Override
    public Integer call() throws Exception {
        if (events < 1 || rate < 1 || pauseMillis < 0) {
            throw new IllegalArgumentException("--events and --rate must be 1 or more, and --pause 0 or more");
        }
        try (var tables = database.open(4);
                var broker = options.newBroker()) {
            createTables(tables);
            broker.start();
            // This bus is never started, so it relays nothing: that is left to the processes that are killed.
            try (var bus = tables.bus(broker.uri()).build()) {
                return run(tables, broker, bus) ? ExitCode.OK : ExitCode.SOFTWARE;
            } finally {
                services.forEach(BusApplicationProcess::close);
            }
        }
    }

    private boolean run(BenchTables tables, BrokerProcess broker, Bus bus) throws Exception {
        long transactions = events + (events - 1) / 9;
        var subscribers = start(
                BusApplication.SUBSCRIBERS,
                index -> new BusApplicationProcess(tables.url(), broker.uri(), "subscribe", !withoutInbox));
        var publishers = start(
                BusApplication.PUBLISHERS,
                index -> new BusApplicationProcess(tables.url(), broker.uri(), "publish", index, transactions, rate));
        services.forEach(BusApplicationProcess::awaitWorking);
        var running = new Stopwatch();
        var killer = new ProcessKiller(broker, publishers, subscribers, new Random(seed), pauseMillis);
        while (tables.number("select count(*) from #effects") < events && isMoving(tables)) {
            killer.killOneAfterAPause();
        }
        boolean drained = drain(tables, bus);

        var commits = tables.rows(
                "select token, earlier from #commits", row -> new EffectAudit.Commit(row.getString(1), row.getLong(2)));
        var effects = tables.rows(
                "select token, account from #effects where token <> '" + TransferEvent.END + "' order by id",
                row -> new TransferEvent(row.getString(1), row.getInt(2)));
        var audit = EffectAudit.of(commits, effects);
        System.out.printf(
                "%,d of %,d transactions committed, with %,d effects, in %.0f s (seed %d)%n",
                commits.size(), transactions, effects.size(), running.seconds(), seed);
        System.out.println(killer + (killer.hasKilledEveryKind() ? "" : ", which is too few: raise --events"));
        System.out.println("duplicates that the inbox stopped: "
                + subscribers.stream()
                        .mapToInt(BusApplicationProcess::duplicates)
                        .sum());
        System.out.println(audit);
        if (!drained) {
            System.out.println("nothing moved for " + TIMEOUT_SECONDS + " s: "
                    + bus.monitor().backlog());
        }
        return audit.isClean() && drained && commits.size() == events && killer.hasKilledEveryKind();
    }

    private List<BusApplicationProcess> start(int count, IntFunction<BusApplicationProcess> service)
            throws IOException {
        var started = IntStream.range(0, count).mapToObj(service).toList();
        services.addAll(started);
        for (var each : started) {
            each.start();
        }
        return started;
    }

    /** Waits until nothing more can take effect, so that a late duplicate is counted too. */
    private boolean drain(BenchTables tables, Bus bus) throws SQLException, InterruptedException {
        if (!awaitZero(tables, "select " + events + " - count(*) from #commits")) {
            return false;
        }
        bus.inTransaction(connection -> {
            for (int account = 0; account < BusApplication.ACCOUNTS; account++) {
                bus.publish(connection, new TransferEvent(TransferEvent.END, account).message());
            }
        });
        return awaitZero(tables, "select count(*) from #outbox")
                && awaitZero(
                        tables,
                        "select " + BusApplication.ACCOUNTS + " - count(distinct account) from #effects where token = '"
                                + TransferEvent.END + "'");
    }

    private boolean awaitZero(BenchTables tables, String query) throws SQLException, InterruptedException {
        while (tables.number(query) != 0) {
            if (!isMoving(tables)) {
                return false;
            }
            Thread.sleep(100);
        }
        return true;
    }

    private boolean isMoving(BenchTables tables) throws SQLException {
        long now = tables.number("select (select count(*) from #commits) + (select count(*) from #effects)");
        if (now > progress) {
            progress = now;
            sinceProgress = new Stopwatch();
        }
        return sinceProgress.seconds() < TIMEOUT_SECONDS;
    }

    /** Nothing in the table of effects is unique, so it takes a duplicate as readily as a real effect would. */
    private static void createTables(BenchTables tables) throws SQLException {
        tables.execute("create table #accounts (id int primary key)");
        tables.execute(
                "create table #commits (number bigint primary key, token varchar(40), account int, earlier bigint)");
        tables.execute("create index #commits_account on #commits (account)");
        tables.execute("create table #effects (id serial primary key, token varchar(40), account int)");
        for (int account = 0; account < BusApplication.ACCOUNTS; account++) {
            tables.execute("insert into #accounts values (?)", account);
        }
    }
}
