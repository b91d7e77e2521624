package dev.waypost.cluster.replica;

import dev.waypost.broker.Broker;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Who leads, as this node knows it. It lasts as long as the node does, and any thread may ask or subscribe. */
public final class LeaderEvents {
    private final List<LeaderListener> listeners = new CopyOnWriteArrayList<>();

    private volatile @Nullable String leader;
    private volatile BooleanSupplier raftBacking = () -> false;
    private volatile boolean engineLeads;

    /** The listener hears of later changes only. */
    public void subscribe(LeaderListener listener) {
        listeners.add(listener);
    }

    public @Nullable String leader() {
        return leader;
    }

    /**
     * Whether Raft has elected this node, and a majority has answered it within about the last second. Another leader
     * may have been elected since, so it is good for a lease, and not for a read.
     */
    public boolean isElectedAndBacked() {
        return raftBacking.getAsBoolean();
    }

    /** The same, and this node's engine has been promoted. */
    public boolean isBacked() {
        return engineLeads && isElectedAndBacked();
    }

    void setRaftBacking(BooleanSupplier isBacked) {
        raftBacking = isBacked;
    }

    public void setLeader(@Nullable String known) {
        if (!Objects.equals(leader, known)) {
            leader = known;
            listeners.forEach(listener -> listener.onLeaderChanged(known));
        }
    }

    void startLeading(Broker broker) {
        engineLeads = true;
        listeners.forEach(listener -> listener.onStartedLeading(broker));
    }

    void stopLeading() {
        if (engineLeads) {
            engineLeads = false;
            listeners.forEach(LeaderListener::onStoppedLeading);
        }
    }
}
