package dev.waypost.cli.cluster;

import dev.waypost.cli.api.ApiRefusal;
import dev.waypost.cli.api.ApiRoute;
import dev.waypost.cli.api.RemoteCommand;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.JsonTrees;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A command on a running cluster, whose leader may change under it. */
abstract class MembershipCommand extends RemoteCommand {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    static ApiRoute node(String name) {
        return ApiRoute.of("cluster/nodes/{}", name);
    }

    ClusterStatus status() {
        return new ClusterStatus(api().get(ApiRoute.of("cluster")));
    }

    /** Sends a change. A refusal is thrown, but not a lost response: only the status tells if the change was made. */
    <T> Optional<T> request(Supplier<T> change) {
        try {
            return Optional.of(change.get());
        } catch (CommandFailure failure) {
            if (failure.status() != CommandFailure.Status.UNREACHABLE
                    && !(failure instanceof ApiRefusal refused && refused.isOutcomeUnknown())) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    /** Fetches the status after a short pause, and retries while the cluster has no leader. */
    ClusterStatus pollStatus() {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (true) {
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            try {
                return status();
            } catch (CommandFailure failure) {
                if (!isTransient(failure) || Instant.now().isAfter(deadline)) {
                    throw failure;
                }
            }
        }
    }

    ClusterStatus await(Predicate<ClusterStatus> outcome, String otherwise) {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (Instant.now().isBefore(deadline)) {
            ClusterStatus status = pollStatus();
            if (outcome.test(status)) {
                return status;
            }
        }
        throw CommandFailure.of("%s after %d s; the leader's log says why".formatted(otherwise, TIMEOUT.toSeconds()));
    }

    /** {@code successor} is null for whichever follower lags least. */
    ClusterStatus transferLeadership(String leader, @Nullable String successor) {
        request(() ->
                api().post(ApiRoute.of("cluster/transfer"), JsonTrees.object().put("to", successor)));
        ClusterStatus status = await(now -> !now.leader().equals(leader), "node '" + leader + "' still leads");
        if (successor != null && !status.leader().equals(successor)) {
            throw CommandFailure.of("node '%s' has taken the lead, and not '%s'".formatted(status.leader(), successor));
        }
        return status;
    }

    private static boolean isTransient(CommandFailure failure) {
        return failure.status() == CommandFailure.Status.UNREACHABLE
                || (failure instanceof ApiRefusal refused && refused.isUnavailable());
    }
}
