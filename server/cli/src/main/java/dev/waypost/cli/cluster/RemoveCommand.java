package dev.waypost.cli.cluster;

import dev.waypost.cli.terminal.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code waypost cluster remove}. */
@Command(description = "Takes a node out of the cluster, running or not. A leader first hands over.")
final class RemoveCommand extends MembershipCommand {
    @Parameters(paramLabel = "NODE")
    private String name = "";

    RemoveCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public void run() {
        if (roll().leader().equals(name)) {
            terminal.note("Node '%s' has taken the lead."
                    .formatted(handOver(name, null).leader()));
        }
        request(() -> api().delete(node(name)));
        Roll after = await(now -> now.node(name).isEmpty(), "node '" + name + "' is still a member");
        answer(after.json(), "Removed node '%s'. Stop it, and take it out of the clients' addresses.".formatted(name));
    }
}
