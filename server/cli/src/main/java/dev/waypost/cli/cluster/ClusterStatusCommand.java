package dev.waypost.cli.cluster;

import dev.waypost.cli.admin.AlarmsCommand;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.terminal.TextTable;
import picocli.CommandLine.Command;

/** {@code waypost cluster status}. */
@Command(
        description =
                "Lists the nodes with their roles, lag and free disk; then shards, moves, the feature level and alarms.")
final class ClusterStatusCommand extends MembershipCommand {
    @Override
    public void run() {
        ClusterStatus status = status();
        printResult(status.json(), () -> {
            terminal.print(status.table());
            if (status.shardCount() > 1) {
                printSection(status.shardTable());
                printSection(status.moveTable());
            }
            printSection(new TextTable().pair("Feature level", status.featureLevel()));
            printSection(AlarmsCommand.table(api().list(ApiRoute.of("alarms"))));
        });
    }
}
