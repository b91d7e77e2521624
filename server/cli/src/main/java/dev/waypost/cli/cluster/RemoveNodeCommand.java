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
        ClusterStatus before = status();
        if (before.leader().equals(name)) {
            before = transferLeadership(name, null);
            terminal.printNote("Node '%s' has taken the lead.".formatted(before.leader()));
        }
        // --url may name the removed node, which gives no status afterwards.
        ClusterStatus after = request(() -> api().deleteOrBegin(node(name))).orElse(false)
                ? before.without(name)
                : await(now -> now.node(name).isEmpty(), "node '" + name + "' is still a member");
        printResult(
                after.json(), "Removed node '%s'. Stop it, and take it out of the clients' addresses.".formatted(name));
    }
}
