package dev.waypost.cli.cluster;

import dev.waypost.cli.admin.AlarmsCommand;
import dev.waypost.cli.api.ApiRoute;
import picocli.CommandLine.Command;

/** {@code waypost cluster status}. */
@Command(description = "Lists the nodes with their roles, and how many entries of the log each lacks; then any alarms.")
final class ClusterStatusCommand extends MembershipCommand {
    @Override
    public void run() {
        ClusterStatus status = status();
        printResult(status.json(), () -> {
            terminal.print(status.table());
            printSection(AlarmsCommand.table(api().list(ApiRoute.of("alarms"))));
        });
    }
}
