package dev.waypost.engine.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.admin.AdminOperations;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ShardLinks;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.multiplex.ShardRouter;
import dev.waypost.engine.queue.Queue;
import dev.waypost.store.JournalFiles;
import dev.waypost.store.Store;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * One node with several shards: their real engines and stores, and the real router. The shards and the router run in
 * any order. What one shard sends another may be lost, on the way there or back, and its sender is then refused.
 */
public final class SimulatedShards implements SimulatedDeployment {
    private final StoreSettings settings;
    private final RandomGenerator random;
    private final List<SimulatedEngine> shards = new ArrayList<>();
    private final ArrayDeque<Runnable> routerTasks = new ArrayDeque<>();
    private final Set<Integer> stalled = new HashSet<>();
    private final Set<ClientPeer> routedPeers = new HashSet<>();
    private int count;
    private int lossOneIn;
    private int lostCount;
    private long lastId;
    private ShardRouter router;

    /** It has yet to {@link #start}. */
    public SimulatedShards(int count, StoreSettings settings, long seed) {
        this.count = count;
        this.settings = settings;
        this.random = new SplittableRandom(seed);
        shards.add(newShard(0, SimulatedEngine.START_MILLIS));
    }

    public static SimulatedShards started(int count) {
        SimulatedShards node = new SimulatedShards(count, SimulatedEngine.TINY, 0);
        node.start();
        return node;
    }

    /** 0 for none. */
    public void loseForwardsOneIn(int odds) {
        lossOneIn = odds;
    }

    public int lostCount() {
        return lostCount;
    }

    /** A stalled shard takes no step, like one that has lost its majority. */
    public void setStalled(int shard, boolean isStalled) {
        if (isStalled) {
            stalled.add(shard);
        } else {
            stalled.remove(shard);
        }
    }

    public void growTo(int wanted) {
        count = wanted;
        while (shards.size() < count) {
            SimulatedEngine added = newShard(shards.size(), nowMillis());
            added.start();
            shards.add(added);
        }
        ask(Shards.METADATA, admin -> {
            admin.shards().growTo(wanted);
            return null;
        });
    }

    public <T> T ask(int shard, Function<? super AdminOperations, T> work) {
        return shards.get(shard).ask(work, this);
    }

    /** For a node that is down: reading the disk no longer lets its threads run. */
    public SimulatedDisk diskOf(int shard) {
        SimulatedDisk disk = shards.get(shard).disk();
        disk.whileBusy(() -> {});
        return disk;
    }

    /** How many parts of connections the router has begun on the shards, and not ended. */
    public int routedPeerCount() {
        return routedPeers.size();
    }

    /** Begins to move a queue to a random shard, and returns at once. A refusal is ignored. */
    public void beginMove(String queue) {
        beginMove(queue, random.nextInt(count));
    }

    public void beginMove(String queue, int target) {
        shards.get(Shards.METADATA)
                .onEngine(engine -> engine.ask(
                        admin -> admin.shards().move(SimulatedEngine.HOST, queue, target), new CompletableFuture<>()));
    }

    public void move(String queue, int target) {
        ask(Shards.METADATA, admin -> admin.shards().move(SimulatedEngine.HOST, queue, target));
        runUntilIdle();
    }

    /** As the shard of the metadata knows them now. */
    public List<String> movingQueues() {
        return shards.get(Shards.METADATA).state().queues.moving().all().stream()
                .map(Queue::name)
                .toList();
    }

    /** What the shards have of a queue that they do not serve, and what they have yet to send. */
    public List<String> leftovers() {
        List<String> found = new ArrayList<>();
        for (SimulatedEngine shard : shards) {
            DurableState state = shard.state();
            state.queues.all().stream()
                    .filter(queue -> !queue.isLocal()
                            && (!queue.isEmpty()
                                    || state.seenIds.owners().contains(queue.id())
                                    || state.blockedByKey.owners().contains(queue.id())))
                    .forEach(queue -> found.add(queue.name() + " on " + state.shards.own()));
            state.outbox.owners().forEach(target -> found.add("outbox of " + state.shards.own() + " for " + target));
        }
        return found;
    }

    public int shardOf(String queue) {
        return ask(Shards.METADATA, admin -> admin.views().findQueue(SimulatedEngine.HOST, queue))
                .shard();
    }

    public TestClient connect(Request.Connect login) {
        return new TestClient(this, login);
    }

    public void advanceMillis(long millis) {
        setClock(nowMillis() + millis);
        runUntilIdle();
    }

    @Override
    public void start() {
        routerTasks.clear();
        shards.forEach(SimulatedEngine::start);
        router = new ShardRouter(this::submitRouted, routerTasks::addLast, () -> ++lastId);
        CompletableFuture<Void> ready = router.start();
        while (!ready.isDone()) {
            assertThat(step()).as("the router gets its metadata").isTrue();
        }
        if (shards.size() < count) {
            growTo(count);
        }
    }

    @Override
    public boolean hasShards() {
        return true;
    }

    @Override
    public void stop() {
        shards.forEach(SimulatedEngine::stop);
    }

    @Override
    public void takeDown(boolean cutsPower) {
        shards.forEach(shard -> shard.takeDown(cutsPower));
    }

    /** Does nothing: no one step of a client is durable on all shards at once. */
    @Override
    public void failAfter(int changes) {}

    @Override
    public void submit(Submission submission) {
        router.submit(List.of(submission));
    }

    @Override
    public boolean step() {
        int first = random.nextInt(shards.size() + 1);
        for (int i = 0; i <= shards.size(); i++) {
            int next = (first + i) % (shards.size() + 1);
            if (next == shards.size()
                    ? stepRouter()
                    : !stalled.contains(next) && shards.get(next).step()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void runUntilIdle() {
        for (int steps = 0; step(); steps++) {
            assertThat(steps).as("steps until the shards are idle").isLessThan(10_000_000);
        }
    }

    @Override
    public long nowMillis() {
        return shards.get(0).nowMillis();
    }

    @Override
    public void setClock(long millis) {
        boolean goesBack = millis < nowMillis();
        for (SimulatedEngine shard : shards) {
            shard.setClock(millis);
            if (goesBack) {
                // Only a round notices that.
                shard.onEngine(engine -> {});
            }
        }
    }

    @Override
    public SimulatedNanoClock nanoClock() {
        return shards.get(0).nanoClock();
    }

    @Override
    public void setDiskShortfall(long bytes) {
        shards.forEach(shard -> shard.setDiskShortfall(bytes));
    }

    @Override
    public Store store() {
        return shards.get(0).store();
    }

    @Override
    public SimulatedDisk disk() {
        return shards.get(0).disk();
    }

    @Override
    public void observe(BiConsumer<SimulatedDisk.Access, String> observer) {
        shards.get(0).observe(observer);
    }

    @Override
    public byte[] bodyOf(Message message) {
        int shard = message.isSplit()
                ? Shards.ofAddress(message.annotations().parts().get(0).address())
                : 0;
        return shards.get(shard).bodyOf(message);
    }

    private void submitRouted(int shard, Submission submission) {
        for (Command command : submission.commands()) {
            if (command.request() instanceof Request.Disconnect) {
                routedPeers.remove(submission.peer());
            } else {
                routedPeers.add(submission.peer());
            }
        }
        shards.get(shard).submit(submission);
    }

    private boolean stepRouter() {
        Runnable task = routerTasks.pollFirst();
        if (task != null) {
            task.run();
        }
        return task != null;
    }

    private SimulatedEngine newShard(int shard, long nowMillis) {
        SimulatedDisk disk = new SimulatedDisk(random.nextLong());
        if (shard != Shards.METADATA) {
            JournalFiles.create(disk, Shards.firstAddress(shard), random, nowMillis);
        }
        SimulatedEngine engine = new SimulatedEngine(disk, settings, random.nextLong(), nowMillis);
        // Writing that mark lets other tasks run, which could leave work for a shard that was just found idle.
        engine.neverMarkSynced();
        engine.linkWith(new LossyLinks());
        return engine;
    }

    private final class LossyLinks implements ShardLinks {
        private final Map<ClientPeer, LossyPeer> peers = new HashMap<>();

        @Override
        public void submit(int shard, Submission submission) {
            LossyPeer peer = peers.computeIfAbsent(submission.peer(), LossyPeer::new);
            boolean isLast = submission.commands().get(0).request() instanceof Request.Disconnect;
            if (isLast) {
                peers.remove(submission.peer());
            }
            if (isLast || !peer.loses()) {
                shards.get(shard).submit(new Submission(peer, submission.commands(), submission.whenHandled()));
            }
        }
    }

    private final class LossyPeer implements ClientPeer {
        private final ClientPeer sender;

        LossyPeer(ClientPeer sender) {
            this.sender = sender;
        }

        boolean loses() {
            boolean loses = lossOneIn > 0 && random.nextInt(lossOneIn) == 0;
            if (loses) {
                lostCount++;
                sender.send(List.of(new Output(0, 0, new Event.Refused(ReplyCode.CONNECTION_FORCED.because("lost")))));
            }
            return loses;
        }

        @Override
        public void send(List<Output> outputs) {
            if (!loses()) {
                sender.send(outputs);
            }
        }

        @Override
        public boolean hasRoom() {
            return false;
        }

        @Override
        public void reserve(Message message) {}
    }
}
