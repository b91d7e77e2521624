package dev.waypost.engine.harness;

import dev.waypost.engine.client.Submission;
import dev.waypost.engine.message.Message;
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
 * What a simulation's clients talk to: a broker on its own, or a cluster. It runs only when a test lets it, and throws
 * {@link Outage} or {@link Failover} once the broker that serves them has gone.
 */
public interface Deployment {
    int NEVER = Integer.MAX_VALUE;

    /** Brings up a broker that serves. Clients from before are gone. */
    void start();

    /** Ends the serving broker in good order. */
    void stop();

    /** Ends the serving broker by force, unless it has gone already. */
    void takeDown(boolean cutsPower);

    /** Has the serving broker fail after this many more steps towards durability, or {@link #NEVER}. */
    void failAfter(int changes);

    void submit(Submission submission);

    /** Runs a little, and returns false if there was nothing to do. */
    boolean step();

    /** Runs until nothing is left to do at this time. */
    void settle();

    long nowMillis();

    void setClock(long millis);

    TurnClock turnClock();

    void setDiskShortfall(long bytes);

    /** Of the serving broker. */
    Store store();

    /** Of the serving broker. */
    SimulatedDisk disk();

    /** Tells of each access to the serving broker's disk. */
    void observe(BiConsumer<SimulatedDisk.Access, String> observer);

    /** At the end of a run, checks what no client can see. */
    default void audit() {}

    /** A new connection with one open channel. */
    default TestClient connect() {
        return new TestClient(this, TestBroker.LOGIN);
    }

    /** The whole body. That of a split message is read from the journal, and lacks any part that has gone. */
    default byte[] bodyOf(Message message) {
        ByteBuffer body = ByteBuffer.allocate(message.bodyBytes()).put(message.inlineBody());
        List<Extent> parts = message.notes().parts();
        Map<Long, byte[]> contents = store().blobs().readPresent(parts);
        parts.forEach(part -> body.put(contents.getOrDefault(part.address(), new byte[0])));
        return Arrays.copyOf(body.array(), body.position());
    }

    interface Factory {
        /** One that has yet to start, with its clock at {@link TestBroker#START_MILLIS}. */
        Deployment create(StoreSettings settings, long seed);
    }
}
