package dev.waypost.cli.cluster;

import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** {@code waypost cluster}. It has no options of its own, since some of its commands call no broker. */
public final class ClusterCommands {
    private ClusterCommands() {}

    /** {@code main} is the class that a child process runs. */
    public static CommandLine of(Class<?> main) {
        CommandSpec cluster = CommandSpec.create();
        cluster.usageMessage().description("Shows and changes a cluster, or starts one to try.");
        return new CommandLine(cluster)
                .addSubcommand("status", new ClusterStatusCommand())
                .addSubcommand("add", new AddNodeCommand())
                .addSubcommand("remove", new RemoveNodeCommand())
                .addSubcommand("transfer", new TransferLeadershipCommand())
                .addSubcommand("shards", new AddShardsCommand())
                .addSubcommand("rebalance", new RebalanceCommand())
                .addSubcommand("recover", new RecoverCommand())
                .addSubcommand("try", new TryClusterCommand(main));
    }
}
