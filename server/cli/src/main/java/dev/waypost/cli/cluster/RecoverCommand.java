package dev.waypost.cli.cluster;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DryRun;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.Subcommand;
import dev.waypost.cluster.folder.ClusterRecovery;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code waypost cluster recover}. */
@Command(description = "After a majority is lost for good, makes a stopped survivor's folder that of a single broker.")
final class RecoverCommand extends Subcommand {

    @Parameters(paramLabel = "DIR", description = "The survivor's data folder.")
    private Path folder = Path.of("");

    @Mixin
    private final DryRun dryRun = new DryRun();

    @Override
    public void run() {
        try {
            report(dryRun.isOn() ? ClusterRecovery.inspect(folder) : ClusterRecovery.recover(folder));
        } catch (IOException failed) {
            throw CommandFailure.of("cannot recover " + folder, failed);
        }
    }

    private void report(ClusterRecovery.LastEntry last) {
        String advice = dryRun.isOn()
                ? "Of several survivors, recover the one with the highest term, then the highest entry."
                : "Start it alone, or with peers whose folders are empty.";
        String verb = dryRun.verb("recover", "Recovered");
        printResult(
                JsonTrees.object()
                        .put("dry_run", dryRun.isOn())
                        .put("node", last.node())
                        .put("term", last.term())
                        .put("entry", last.index()),
                "%s node '%s' up to term %d, entry %d. %s"
                        .formatted(verb, last.node(), last.term(), last.index(), advice));
    }
}
