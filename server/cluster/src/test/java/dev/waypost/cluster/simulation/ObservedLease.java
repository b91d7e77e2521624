package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.A_SURVIVING_CLIENT_IS_NEVER_CLOSED;

import dev.waypost.cluster.connection.ConnectionLayer;
import dev.waypost.cluster.connection.LeaderLink;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import java.util.List;
import java.util.function.Function;

/** A node's lease, worked out from the messages on its links and not from what its layer believes. */
final class ObservedLease {
    /** A healthy node has renewed more recently than this. */
    private static final long FRESH_MILLIS = 500;

    private final ClusterRunContext context;
    private final SteadyClock clock;
    private WatchedLink current;
    private long renewedAtMillis;
    private long excusedUntilMillis = -1;
    private int endedCount;
    private boolean isHeld;

    ObservedLease(ClusterRunContext context, SteadyClock clock) {
        this.context = context;
        this.clock = clock;
    }

    boolean isHeld() {
        return isHeld;
    }

    boolean isFresh() {
        return clock.millis() - renewedAtMillis < FRESH_MILLIS;
    }

    /** A client is lost once this has changed. */
    int endedCount() {
        return endedCount;
    }

    boolean isAttachedTo(SimulatedLayer leader) {
        return current != null && current.leader == leader && current.isAttached;
    }

    /** Whether the node has had some of the outputs that it missed, and has yet to hear that it has had all. */
    boolean isWithinResend() {
        return current != null && current.isResending && !current.isAttached;
    }

    LeaderLink watch(SimulatedLayer leader, LeaderLink.Receiver layer, Function<LeaderLink.Receiver, LeaderLink> open) {
        WatchedLink watched = new WatchedLink(leader, layer);
        watched.link = open.apply(watched);
        current = watched;
        return watched;
    }

    /** The lease may run out unless it is renewed after this time, since the node is lost to the others. */
    void excuseUntil(long millis) {
        excusedUntilMillis = millis;
    }

    void endIfRunOut() {
        if (isHeld && clock.millis() >= renewedAtMillis + ConnectionLayer.LEASE_MILLIS) {
            A_SURVIVING_CLIENT_IS_NEVER_CLOSED.check(
                    renewedAtMillis <= excusedUntilMillis, "a lease was not renewed after", renewedAtMillis);
            context.count("lease ran out");
            end();
        }
    }

    void end() {
        isHeld = false;
        current = null;
        endedCount++;
    }

    private final class WatchedLink implements LeaderLink, LeaderLink.Receiver {
        final SimulatedLayer leader;
        final LeaderLink.Receiver layer;
        final long openedAtMillis = clock.millis();
        LeaderLink link;
        boolean isAttached;
        boolean isResending;

        WatchedLink(SimulatedLayer leader, LeaderLink.Receiver layer) {
            this.leader = leader;
            this.layer = layer;
        }

        @Override
        public void send(List<ToLeader> messages) {
            link.send(messages);
        }

        @Override
        public void close() {
            context.coverage.countIf(isWithinResend(), "link ended within a resend");
            current = null;
            link.close();
        }

        @Override
        public void onMessages(List<ToNode> messages) {
            if (current == this) {
                messages.forEach(this::observe);
            } else {
                context.count("frame on a replaced link");
            }
            layer.onMessages(messages);
        }

        @Override
        public void onBroken() {
            layer.onBroken();
        }

        private void observe(ToNode message) {
            if (message instanceof ToNode.Renewed renewed) {
                renewedAtMillis = Math.max(renewedAtMillis, renewed.sentAtMillis());
            } else if (message instanceof ToNode.Attached) {
                renewedAtMillis = Math.max(renewedAtMillis, openedAtMillis);
                isAttached = true;
                isHeld = true;
            } else if (message instanceof ToNode.Outputs group && !isAttached) {
                isResending = true;
                group.outputs()
                        .forEach(output -> context.count(
                                "resent " + output.event().getClass().getSimpleName()));
            }
        }
    }
}
