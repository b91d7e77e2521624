package dev.waypost.bench;

import dev.waypost.bench.bus.BusKillScenario;
import dev.waypost.bench.bus.BusLatencyScenario;
import dev.waypost.bench.bus.BusOutboxScenario;
import dev.waypost.bench.careless.CarelessScenario;
import dev.waypost.bench.cluster.DiskWritesScenario;
import dev.waypost.bench.faults.ClusterFaultsScenario;
import dev.waypost.bench.scale.BindingsScenario;
import dev.waypost.bench.scale.ChurnScenario;
import dev.waypost.bench.scale.ConnectionsScenario;
import dev.waypost.bench.scale.EmbeddedStartScenario;
import dev.waypost.bench.scale.LargeMessagesScenario;
import dev.waypost.bench.scale.OldBacklogScenario;
import dev.waypost.bench.scale.PausesScenario;
import dev.waypost.bench.scale.QueueMoveScenario;
import dev.waypost.bench.scale.QueuesScenario;
import dev.waypost.bench.scale.SoakScenario;
import dev.waypost.bench.speed.CompareScenario;
import dev.waypost.bench.speed.SaturateScenario;
import dev.waypost.bench.survival.OverloadScenario;
import dev.waypost.bench.survival.PauseScenario;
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
            CompareScenario.class,
            SaturateScenario.class,
            BacklogScenario.class,
            OldBacklogScenario.class,
            QueueMoveScenario.class,
            PinningScenario.class,
            DelaysScenario.class,
            KeysScenario.class,
            DedupScenario.class,
            HistoryScenario.class,
            QueuesScenario.class,
            BindingsScenario.class,
            ConnectionsScenario.class,
            LargeMessagesScenario.class,
            ChurnScenario.class,
            PausesScenario.class,
            CarelessScenario.class,
            SoakScenario.class,
            EmbeddedStartScenario.class,
            BusKillScenario.class,
            BusLatencyScenario.class,
            BusOutboxScenario.class,
            ClusterFaultsScenario.class,
            PauseScenario.class,
            OverloadScenario.class,
            DiskWritesScenario.class
        })
public final class Bench {
    private Bench() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }
}
