package dev.waypost.cluster.connection;

import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.message.Message;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * On a follower, closes the clients that keep memory which others wait for; a leader's broker does that itself. Nobody
 * is judged until a request has gone through the leader, since a slow leader stalls every client.
 */
final class StalledClients implements ClientPeer {
    /** About two seconds. */
    private static final int TICKS_PER_INTERVAL = 20;

    private static final Command NOTHING = new Command(0, 0, false, new Request.Disconnect(false));

    private final WorkMemory memory;
    private final ConnectionLayer layer;
    private final BooleanSupplier isLeading;
    private volatile boolean awaitsLeader;
    private int ticks;

    StalledClients(WorkMemory memory, ConnectionLayer layer, BooleanSupplier isLeading) {
        this.memory = memory;
        this.layer = layer;
        this.isLeading = isLeading;
    }

    void tick() {
        if (awaitsLeader || isLeading.getAsBoolean() || ++ticks < TICKS_PER_INTERVAL) {
            return;
        }
        ticks = 0;
        if (!memory.hasWaiters()) {
            memory.closeStalled();
            return;
        }
        awaitsLeader = true;
        layer.submit(List.of(new Submission(this, List.of(NOTHING), () -> {
            memory.closeStalled();
            awaitsLeader = false;
        })));
    }

    @Override
    public void send(List<Output> outputs) {}

    @Override
    public boolean hasRoom() {
        return false;
    }

    @Override
    public void reserve(Message message) {}
}
