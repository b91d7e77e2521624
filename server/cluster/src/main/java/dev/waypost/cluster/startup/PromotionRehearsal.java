package dev.waypost.cluster.startup;

import dev.waypost.cluster.connection.ConnectionLayer;
import dev.waypost.cluster.connection.DirectLink;
import dev.waypost.cluster.connection.LayerServer;
import dev.waypost.cluster.connection.LeaderLink;
import dev.waypost.cluster.connection.LinkCodec;
import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.link.PromotionOptions;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.store.Store;
import dev.waypost.store.StoreExecutors;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.MemoryDisk;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Plays a change of leader through in memory, with a store and a client of its own. A follower never runs the code that
 * decides, and loading and linking that code would take some hundreds of milliseconds of its first promotion.
 */
public final class PromotionRehearsal {
    private static final Logger LOG = LoggerFactory.getLogger(PromotionRehearsal.class);
    private static final AtomicBoolean HAS_RUN = new AtomicBoolean();
    private static final StoreSettings SMALL =
            new StoreSettings(new Retention(0, 0), 1 << 20, 1 << 20, 16 << 10, 64 << 10, 4, 500, 0);
    private static final long NOW_MILLIS = 1_000_000_000_000L;
    private static final String NAME = "rehearsal";

    private final Disk disk = new MemoryDisk();
    private final SecureRandom random = new SecureRandom();
    /** The work of all threads. */
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();

    private final LayerServer server = new LayerServer(() -> 0, () -> true);
    private final ConnectionLayer layer = new ConnectionLayer(this::dial, () -> 0);
    private final RehearsalClient client = new RehearsalClient(layer);
    private boolean losesOutputs;

    /** Runs it in the background, once in a JVM. */
    public static void runOnce(Executor thread) {
        if (!HAS_RUN.getAndSet(true)) {
            thread.execute(() -> {
                try {
                    new PromotionRehearsal().run();
                } catch (RuntimeException failure) {
                    LOG.warn("cannot warm up, so this node's first promotion will be slower", failure);
                }
            });
        }
    }

    /** Returns the client, which has seen both leaders. */
    RehearsalClient run() {
        Engine first = promote(false);
        first.saveUser(new User(RehearsalClient.USER, PasswordHash.NONE, List.of("administrator")));
        first.ensureVirtualHost(RehearsalClient.HOST);
        layer.follow(NAME);
        client.connect();
        client.publish();
        runUntilIdle(first, NOW_MILLIS);

        losesOutputs = true;
        client.settle();
        client.publish();
        runUntilIdle(first, NOW_MILLIS);
        server.stopLeading();
        client.publish();
        runUntilIdle(first, NOW_MILLIS);
        losesOutputs = false;

        Engine second = promote(true);
        runUntilIdle(second, NOW_MILLIS);
        client.settle();
        runUntilIdle(second, NOW_MILLIS + RehearsalClient.TIMERS_MILLIS);
        // The earlier leader's node has often died.
        server.nodeGone(NAME);
        var unused = layer.drain().thenCompose(drained -> layer.leave());
        runUntilIdle(second, NOW_MILLIS + RehearsalClient.TIMERS_MILLIS);
        return client;
    }

    private Engine promote(boolean keepsClients) {
        Executor later = tasks::add;
        Store store = new Store(disk, SMALL, new StoreExecutors(later, later, later, later, later), random, NOW_MILLIS);
        PromotionOptions succession = new PromotionOptions(keepsClients, new WorkMemory(Long.MAX_VALUE));
        Engine engine = new StandbyEngine(store).promote(succession, EngineLimits.DEFAULT, random, () -> 0, NOW_MILLIS);
        engine.ask(admin -> true, new CompletableFuture<>());
        server.startLeading(task -> tasks.add(() -> task.accept(engine)));
        return engine;
    }

    private void runUntilIdle(Engine engine, long nowMillis) {
        do {
            while (!tasks.isEmpty()) {
                tasks.removeFirst().run();
            }
        } while (engine.runRound(nowMillis) <= nowMillis || !tasks.isEmpty());
    }

    /** A link that encodes its messages, as one to another node does. */
    private LeaderLink dial(String leader, LeaderLink.Receiver receiver) {
        LinkCodec toNode = new LinkCodec(
                frame -> tasks.add(() -> receiver.onMessages(LinkCodec.readToNode(frame, output -> output))));
        DirectLink link = new DirectLink(leader, server, new LeaderLink.Receiver() {
            @Override
            public void onMessages(List<ToNode> messages) {
                toNode.writeToNode(losesOutputs ? List.of() : messages);
            }

            @Override
            public void onBroken() {
                receiver.onBroken();
            }
        });
        LinkCodec toLeader = new LinkCodec(frame -> tasks.add(() -> link.send(LinkCodec.readToLeader(frame))));
        return new LeaderLink() {
            @Override
            public void send(List<ToLeader> messages) {
                toLeader.writeToLeader(messages);
            }

            @Override
            public void close() {
                link.close();
            }
        };
    }
}
