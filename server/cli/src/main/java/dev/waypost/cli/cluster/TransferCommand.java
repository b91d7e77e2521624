package dev.waypost.cli.cluster;

import dev.waypost.cli.terminal.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code waypost cluster transfer}. */
@Command(description = "Makes another node the leader. Every client's connection closes.")
final class TransferCommand extends MembershipCommand {
    @Parameters(paramLabel = "NODE", arity = "0..1", description = "Default: the follower that lags least.")
    private @Nullable String successor;

    TransferCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public void run() {
        Roll before = roll();
        Roll after = before.leader().equals(successor) ? before : handOver(before.leader(), successor);
        answer(after.json(), "Node '%s' leads.".formatted(after.leader()));
    }
}
