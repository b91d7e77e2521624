package dev.waypost.cli.cluster;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.ProgressLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code waypost cluster add}. */
@Command(
        description = {
            "Adds a node, and waits until it has caught up and votes.",
            "Start it first, with an empty data folder, the cluster's secret, and all nodes in --peers."
        })
final class AddNodeCommand extends MembershipCommand {
    @Parameters(index = "0", paramLabel = "NODE")
    private String name = "";

    @Parameters(index = "1", paramLabel = "HOST:PORT", description = "Where the other nodes reach it.")
    private String address = "";

    @Override
    public void run() {
        // Checks --url first, since a wrong one would otherwise look like a lost response.
        status();
        request(() -> api().put(node(name), JsonTrees.object().put("address", address)));
        printResult(awaitVote().json(), "Added node '%s'.".formatted(name));
    }

    /** Waits as long as the leader lists the node as joining, since the time depends on the size of the snapshot. */
    private ClusterStatus awaitVote() {
        try (ProgressLine progress = terminal.progress()) {
            while (true) {
                ClusterStatus status = pollStatus();
                if (status.votes(name)) {
                    return status;
                }
                long lag = status.node(name)
                        .filter(node -> JsonTrees.field(node, "role").equals("joining"))
                        .orElseThrow(() ->
                                CommandFailure.of("node '" + name + "' has not joined; the leader's log says why"))
                        .path("lag")
                        .asLong();
                progress.update(
                        () -> "Node '%s' is catching up; its lag is %s".formatted(name, DisplayFormat.number(lag)));
            }
        }
    }
}
