package dev.waypost.engine.harness;

import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.message.Message;
import dev.waypost.store.Store;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.simulated.Outage;
import dev.waypost.store.simulated.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * What a simulation's clients talk to: a single broker, or a cluster. It runs only when a test steps it, and throws
 * {@link Outage} or {@link LeaderLostException} once the serving broker has failed.
 */
public interface SimulatedDeployment {
    int NEVER = Integer.MAX_VALUE;

    /** Starts a serving broker. Earlier clients are disconnected. */
    void start();

    /** Stops the serving broker cleanly. */
    void stop();

    /** Kills the serving broker, or cuts its power, unless it has failed already. */
    void takeDown(boolean cutsPower);

    /** Makes the serving broker fail after this many more steps towards durability, or {@link #NEVER}. */
    void failAfter(int changes);

    void submit(Submission submission);

    /** Runs one task, and returns false if there was nothing to do. */
    boolean step();

    /** Runs until nothing is left to do at this time. */
    void runUntilIdle();

    long nowMillis();

    void setClock(long millis);

    SimulatedNanoClock nanoClock();

    void setDiskShortfall(long bytes);

    /** Of the serving broker. */
    Store store();

    /** Of the serving broker. */
    SimulatedDisk disk();

    /** Calls the observer for each access to the serving broker's disk. */
    void observe(BiConsumer<SimulatedDisk.Access, String> observer);

    /** Whether a fault after {@link #failAfter} only changes the leader, and leaves the clients connected. */
    default boolean keepsClients() {
        return false;
    }

    default boolean hasShards() {
        return false;
    }

    /** How often a new leader has taken over the clients. */
    default int takeoverCount() {
        return 0;
    }

    /** At the end of a run, checks what no client can see. */
    default void checkInternalInvariants() {}

    /** A new connection with one open channel. */
    default TestClient connect() {
        return new TestClient(this, SimulatedEngine.LOGIN);
    }

    /** As {@link #connect}, for a connection that never has room for a delivery. */
    default TestClient connectWithoutReading() {
        return new TestClient(this, SimulatedEngine.LOGIN, false);
    }

    /** The whole body. A split body is read from the journal, and lacks any part that has been deleted. */
    default byte[] bodyOf(Message message) {
        ByteBuffer body = ByteBuffer.allocate(message.bodyBytes()).put(message.inlineBody());
        List<Extent> parts = message.annotations().parts();
        Map<Long, byte[]> contents = store().blobs().readPresent(parts);
        parts.forEach(part -> body.put(contents.getOrDefault(part.address(), new byte[0])));
        return Arrays.copyOf(body.array(), body.position());
    }

    interface Factory {
        /** A deployment that has yet to start, with its clock at {@link SimulatedEngine#START_MILLIS}. */
        SimulatedDeployment create(StoreSettings settings, long seed);
    }
}
