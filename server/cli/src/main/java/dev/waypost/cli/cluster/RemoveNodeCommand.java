package dev.waypost.cli.cluster;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code waypost cluster remove}. */
@Command(description = "Takes a node out of the cluster, running or not. A leader first hands over.")
final class RemoveNodeCommand extends MembershipCommand {
    @Parameters(paramLabel = "NODE")
    private String name = "";

    @Override
    public void run() {
        if (status().leader().equals(name)) {
            terminal.printNote("Node '%s' has taken the lead."
                    .formatted(transferLeadership(name, null).leader()));
        }
        request(() -> api().delete(node(name)));
        ClusterStatus after = await(now -> now.node(name).isEmpty(), "node '" + name + "' is still a member");
        printResult(
                after.json(), "Removed node '%s'. Stop it, and take it out of the clients' addresses.".formatted(name));
    }
}
