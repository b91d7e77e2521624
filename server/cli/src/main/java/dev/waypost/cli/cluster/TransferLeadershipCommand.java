package dev.waypost.cli.cluster;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code waypost cluster transfer}. */
@Command(description = "Makes another node the leader. Clients only pause.")
final class TransferLeadershipCommand extends MembershipCommand {
    @Parameters(paramLabel = "NODE", arity = "0..1", description = "Default: the follower that lags least.")
    private @Nullable String successor;

    @Override
    public void run() {
        ClusterStatus before = status();
        ClusterStatus after =
                before.leader().equals(successor) ? before : transferLeadership(before.leader(), successor);
        printResult(after.json(), "Node '%s' leads.".formatted(after.leader()));
    }
}
