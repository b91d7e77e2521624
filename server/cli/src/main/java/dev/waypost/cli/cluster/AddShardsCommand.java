package dev.waypost.cli.cluster;

import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.terminal.JsonTrees;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code waypost cluster shards}. */
@Command(
        description = "Adds shards while the broker serves. New queues go to them; 'rebalance' moves those that exist.")
final class AddShardsCommand extends MembershipCommand {
    @Parameters(paramLabel = "COUNT", description = "How many there are to be in all.")
    private int count = 1;

    @Override
    public void run() {
        api().put(ApiRoute.of("cluster/shards"), JsonTrees.object().put("count", count));
        ClusterStatus status = status();
        printResult(status.json(), () -> terminal.print(status.shardTable()));
    }
}
