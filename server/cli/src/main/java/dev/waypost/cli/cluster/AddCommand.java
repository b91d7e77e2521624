package dev.waypost.cli.cluster;

import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Json;
import dev.waypost.cli.terminal.Progress;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.Words;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code waypost cluster add}. */
@Command(
        description = {
            "Adds a node, and waits until it has caught up and votes.",
            "Start it first, with an empty data folder, the cluster's secret, and all nodes in --peers."
        })
final class AddCommand extends MembershipCommand {
    @Parameters(index = "0", paramLabel = "NODE")
    private String name = "";

    @Parameters(index = "1", paramLabel = "HOST:PORT", description = "Where the other nodes reach it.")
    private String address = "";

    AddCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public void run() {
        // Checks --url first, since a wrong one would otherwise look like a lost response.
        roll();
        request(() -> api().put(node(name), Json.object().put("address", address)));
        answer(awaitVote().json(), "Added node '%s'.".formatted(name));
    }

    /** Waits as long as the leader lists the node as joining, since the time depends on the size of the snapshot. */
    private Roll awaitVote() {
        try (Progress progress = terminal.progress()) {
            while (true) {
                Roll roll = nextRoll();
                if (roll.votes(name)) {
                    return roll;
                }
                long lag = roll.node(name)
                        .filter(node -> Json.field(node, "role").equals("joining"))
                        .orElseThrow(() -> Failure.of("node '" + name + "' has not joined; the leader's log says why"))
                        .path("lag")
                        .asLong();
                progress.update(() -> "Node '%s' is catching up; its lag is %s".formatted(name, Words.number(lag)));
            }
        }
    }
}
