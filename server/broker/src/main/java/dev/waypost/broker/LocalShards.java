package dev.waypost.broker;

import dev.waypost.broker.cluster.ClusterHost;
import dev.waypost.engine.api.Engine;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.engine.api.link.PromotionOptions;
import dev.waypost.engine.api.link.ShardLinks;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.store.JournalFiles;
import dev.waypost.store.Store;
import dev.waypost.store.StoreExecutors;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.disk.ShardFolders;
import dev.waypost.store.disk.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The shards of one broker, and the links between them. One thread at a time adds shards, and any may use them. */
final class LocalShards implements ShardLinks {
    private static final String REMEDY = "restore a backup, or see `waypost check --salvage`";

    private final BrokerSettings settings;
    private final BrokerThreads threads;
    private final SecureRandom random;
    private final Consumer<Runnable> closeLater;
    private final Executor reads;
    private final Executor housekeeping;
    private final Map<Integer, FolderDisk> folders = new HashMap<>();
    private final List<EngineThread> engineThreads = new CopyOnWriteArrayList<>();
    private final List<ShardRuntime> shards = new CopyOnWriteArrayList<>();

    /** What is opened is given to {@code closeLater}, to be closed once the threads have stopped. */
    LocalShards(BrokerSettings settings, BrokerThreads threads, SecureRandom random, Consumer<Runnable> closeLater) {
        this.settings = settings;
        this.threads = threads;
        this.random = random;
        this.closeLater = closeLater;
        this.reads = threads.newPool("reads", 2);
        this.housekeeping = threads.newPool("housekeeping", 1);
    }

    /** Recovers the shard of the metadata. */
    ShardRuntime openFirst(Disk disk, @Nullable ClusterHost cluster) {
        return cluster == null
                ? open(disk)
                : add(
                        executors -> new Store(
                                cluster.files(),
                                cluster.log(),
                                settings.store(),
                                executors,
                                random,
                                System.currentTimeMillis()),
                        cluster.maxFeatureLevel());
    }

    /** Recovers the other shards, also those whose addition a crash has interrupted. No engine may run yet. */
    void openOthers() throws IOException {
        ShardRuntime first = get(Shards.METADATA);
        int count = Math.max(first.standby().shardCount(), ShardFolders.countIn(first.store.disk()));
        for (int shard = 1; shard < count; shard++) {
            FolderDisk folder = Files.isDirectory(folderOf(shard)) ? lock(shard) : null;
            if (folder == null || !JournalFiles.existOn(folder)) {
                throw new IOException("the data folder has %d shards, and the files of %s are missing: %s"
                        .formatted(count, folderOf(shard), REMEDY));
            }
            open(folder);
        }
        for (int shard = 0; shard < count; shard++) {
            if (shards.stream()
                    .map(other -> other.standby())
                    .anyMatch(get(shard).standby()::isOlderThan)) {
                throw new IOException(
                        "the files in %s are older than those of another shard: %s".formatted(folderOf(shard), REMEDY));
            }
        }
    }

    /** Makes an empty shard and starts it. The first shard does not know of it yet. */
    void startNext() {
        int shard = shards.size();
        if (!Files.exists(folderOf(shard))) {
            FolderDisk.createAtomically(
                    folderOf(shard),
                    disk -> JournalFiles.create(disk, Shards.firstAddress(shard), random, System.currentTimeMillis()));
        }
        ShardRuntime added = open(lock(shard));
        added.thread.advanceClock(get(Shards.METADATA).thread.clockLeadMillis());
        added.thread.start(promote(added, PromotionOptions.restart(this)), threads);
    }

    /** Turns a shard's state into an engine that decides. Its thread must not run, and is not started. */
    Engine promote(ShardRuntime shard, PromotionOptions options) {
        Engine engine = shard.standby()
                .promote(options, settings.engine(), random, System::nanoTime, System.currentTimeMillis());
        closeLater.accept(engine::close);
        shard.promoted();
        return engine;
    }

    ShardRuntime get(int shard) {
        return shards.get(shard);
    }

    /** The last few may still be unknown to the first. */
    List<ShardRuntime> all() {
        return Collections.unmodifiableList(shards);
    }

    /** Also those of a shard that has failed to open. */
    List<EngineThread> engineThreads() {
        return engineThreads;
    }

    @Override
    public void submit(int shard, Submission submission) {
        shards.get(shard).thread.withEngine(engine -> engine.submit(submission));
    }

    private ShardRuntime open(Disk disk) {
        return add(
                executors -> new Store(disk, settings.store(), executors, random, System.currentTimeMillis()),
                FeatureLevels.MAX);
    }

    private ShardRuntime add(Function<StoreExecutors, Store> storeOn, int maxFeatureLevel) {
        String suffix = shards.isEmpty() ? "" : "-" + shards.size();
        EngineThread thread = new EngineThread("engine" + suffix);
        engineThreads.add(thread);
        Store store = storeOn.apply(new StoreExecutors(
                thread,
                threads.newPool("journal" + suffix, 1),
                threads.newPool("index" + suffix, 1),
                reads,
                housekeeping));
        closeLater.accept(store::close);
        if (Shards.ofAddress(store.journal().endAddress()) != shards.size()) {
            throw new StoreException("%s has the files of shard %d"
                    .formatted(
                            folderOf(shards.size()),
                            Shards.ofAddress(store.journal().endAddress())));
        }
        ShardRuntime shard = new ShardRuntime(thread, store, maxFeatureLevel);
        shards.add(shard);
        return shard;
    }

    private FolderDisk lock(int shard) {
        return folders.computeIfAbsent(shard, unlocked -> {
            FolderDisk folder = FolderDisk.lock(folderOf(shard));
            closeLater.accept(folder::close);
            return folder;
        });
    }

    private Path folderOf(int shard) {
        return ShardFolders.of(settings.dataDirectory(), shard);
    }
}
