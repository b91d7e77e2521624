package dev.waypost.engine.session;

import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.metadata.Topology;
import org.agrona.collections.Object2IntCounterMap;

/** Limits the connections that have a socket to {@code max-connections}, and to as many as the work memory can hold. */
public final class ConnectionLimit {
    private final Topology topology;
    private final int maxConnections;
    private final Object2IntCounterMap<String> byHost = new Object2IntCounterMap<>(0);
    private int count;

    public ConnectionLimit(Topology topology, int maxConnections) {
        this.topology = topology;
        this.maxConnections = maxConnections;
    }

    /** Counts a login, or refuses it. */
    public void admit(Connection.Login login, MemoryAccount account) {
        if (hasSocket(login)) {
            // Refusing a new connection does less harm than closing a working one later for lack of memory.
            long fitting = account.memory().maxTakeBytes() / (account.heldBytes() + Channel.BYTES + Subscription.BYTES);
            long limit = Math.min(maxConnections, fitting);
            if (!FairShare.allowsOneMore(limit, count, byHost.get(login.host().name()), topology.hostCount())) {
                throw ReplyCode.NOT_ALLOWED.because("connection refused: node connection limit (%d) is reached (%s)%s"
                        .formatted(
                                limit,
                                limit < maxConnections ? "max-work-memory" : "max-connections",
                                count < limit ? ", but for what is kept for other vhosts" : ""));
            }
            count(login, 1);
        }
    }

    /** Counts a login that an earlier leader has admitted. */
    public void restore(Connection.Login login) {
        if (hasSocket(login)) {
            count(login, 1);
        }
    }

    public void release(Connection.Login login) {
        if (hasSocket(login)) {
            count(login, -1);
        }
    }

    private static boolean hasSocket(Connection.Login login) {
        return login.isHome() && !login.origin().peerHost().isEmpty();
    }

    private void count(Connection.Login login, int change) {
        count += change;
        byHost.addAndGet(login.host().name(), change);
    }
}
