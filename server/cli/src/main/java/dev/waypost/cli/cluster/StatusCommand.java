package dev.waypost.cli.cluster;

import dev.waypost.cli.admin.AlarmsCommand;
import dev.waypost.cli.api.Route;
import dev.waypost.cli.terminal.Terminal;
import picocli.CommandLine.Command;

/** {@code waypost cluster status}. */
@Command(description = "Lists the nodes with their roles, and how many entries of the log each lacks; then any alarms.")
final class StatusCommand extends MembershipCommand {
    StatusCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public void run() {
        Roll roll = roll();
        answer(roll.json(), () -> {
            terminal.print(roll.table());
            section(AlarmsCommand.table(api().list(Route.of("alarms"))));
        });
    }
}
