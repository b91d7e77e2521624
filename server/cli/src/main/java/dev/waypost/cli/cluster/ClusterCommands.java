package dev.waypost.cli.cluster;

import dev.waypost.cli.terminal.Terminal;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** {@code waypost cluster}. It has no options of its own, since some of its commands call no broker. */
public final class ClusterCommands {
    private ClusterCommands() {}

    /** {@code main} is the class that a child process runs. */
    public static CommandLine of(Terminal terminal, Class<?> main) {
        CommandSpec cluster = CommandSpec.create();
        cluster.usageMessage().description("Shows and changes a cluster, or starts one to try.");
        return new CommandLine(cluster)
                .addSubcommand("status", new ClusterStatusCommand(terminal))
                .addSubcommand("add", new AddNodeCommand(terminal))
                .addSubcommand("remove", new RemoveNodeCommand(terminal))
                .addSubcommand("transfer", new TransferLeadershipCommand(terminal))
                .addSubcommand("recover", new RecoverCommand(terminal))
                .addSubcommand("try", new TryClusterCommand(terminal, main));
    }
}
