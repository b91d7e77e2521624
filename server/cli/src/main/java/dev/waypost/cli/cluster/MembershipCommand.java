package dev.waypost.cli.cluster;

import dev.waypost.cli.api.Refused;
import dev.waypost.cli.api.RemoteCommand;
import dev.waypost.cli.api.Route;
import dev.waypost.cli.terminal.Failure;
import dev.waypost.cli.terminal.Json;
import dev.waypost.cli.terminal.Terminal;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A command on a running cluster, whose leader may change under it. */
abstract class MembershipCommand extends RemoteCommand {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    MembershipCommand(Terminal terminal) {
        super(terminal);
    }

    static Route node(String name) {
        return Route.of("cluster/nodes/{}", name);
    }

    Roll roll() {
        return new Roll(api().get(Route.of("cluster")));
    }

    /**
     * Sends a change. A refusal is thrown, but a lost response is not: only the status tells if the change was made.
     */
    void request(Runnable change) {
        try {
            change.run();
        } catch (Failure failure) {
            if (failure.status() != Failure.Status.UNREACHABLE) {
                throw failure;
            }
        }
    }

    /** Fetches the status after a short pause, and retries while the cluster has no leader. */
    Roll nextRoll() {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            try {
                return roll();
            } catch (Failure failure) {
                if (!mayPass(failure) || Instant.now().isAfter(deadline)) {
                    throw failure;
                }
            }
        }
    }

    Roll await(Predicate<Roll> outcome, String otherwise) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (Instant.now().isBefore(deadline)) {
            Roll roll = nextRoll();
            if (outcome.test(roll)) {
                return roll;
            }
        }
        throw Failure.of("%s after %d s; the leader's log says why".formatted(otherwise, PATIENCE.toSeconds()));
    }

    /** {@code successor} is null for whichever follower lags least. */
    Roll handOver(String leader, @Nullable String successor) {
        request(() -> api().post(Route.of("cluster/transfer"), Json.object().put("to", successor)));
        Roll roll = await(now -> !now.leader().equals(leader), "node '" + leader + "' still leads");
        if (successor != null && !roll.leader().equals(successor)) {
            throw Failure.of("node '%s' has taken the lead, and not '%s'".formatted(roll.leader(), successor));
        }
        return roll;
    }

    private static boolean mayPass(Failure failure) {
        return failure.status() == Failure.Status.UNREACHABLE
                || (failure instanceof Refused refused && refused.isUnavailable());
    }
}
