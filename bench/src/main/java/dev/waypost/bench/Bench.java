package dev.waypost.bench;

import dev.waypost.bench.bus.CommitLatency;
import dev.waypost.bench.bus.KillRun;
import dev.waypost.bench.bus.OutboxRate;
import dev.waypost.bench.careless.Careless;
import dev.waypost.bench.cluster.Failover;
import dev.waypost.bench.cluster.FaultRun;
import dev.waypost.bench.scale.Bindings;
import dev.waypost.bench.scale.Churn;
import dev.waypost.bench.scale.Connections;
import dev.waypost.bench.scale.EmbeddedStart;
import dev.waypost.bench.scale.LargeMessages;
import dev.waypost.bench.scale.OldBacklog;
import dev.waypost.bench.scale.Pauses;
import dev.waypost.bench.scale.Queues;
import dev.waypost.bench.scale.Soak;
import dev.waypost.bench.speed.Compare;
import dev.waypost.bench.speed.Saturate;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point, and the list of scenarios. */
@Command(
        name = "bench",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        scope = ScopeType.INHERIT,
        subcommands = {
            Compare.class,
            Saturate.class,
            Backlog.class,
            OldBacklog.class,
            Pinning.class,
            Delays.class,
            Keys.class,
            Dedup.class,
            History.class,
            Queues.class,
            Bindings.class,
            Connections.class,
            LargeMessages.class,
            Churn.class,
            Pauses.class,
            Careless.class,
            Soak.class,
            EmbeddedStart.class,
            KillRun.class,
            CommitLatency.class,
            OutboxRate.class,
            FaultRun.class,
            Failover.class
        })
public final class Bench {
    private Bench() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }
}
