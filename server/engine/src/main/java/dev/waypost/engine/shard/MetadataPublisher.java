package dev.waypost.engine.shard;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.metadata.ShardRegistry;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.storage.Outbox;
import dev.waypost.engine.storage.ShardNotice;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.stream.IntStream;

/**
 * On the shard of the metadata: makes a version of the facts that each round records about it. The other shards get the
 * version through the outbox, and the routers from the {@link MetadataFeed}. With one shard it does nothing.
 */
final class MetadataPublisher {
    private final Metadata metadata;
    private final ShardRegistry shards;
    private final FactRecorder recorder;
    private final Outbox outbox;
    private final MetadataFeed feed;
    private final Encoder pending = new Encoder();

    MetadataPublisher(Metadata metadata, FactRecorder recorder, Outbox outbox, MetadataFeed feed) {
        this.metadata = metadata;
        this.shards = metadata.shards;
        this.recorder = recorder;
        this.outbox = outbox;
        this.feed = feed;
        if (shards.decidesMetadata() && shards.count() > 1) {
            start();
        }
    }

    long metadataVersion() {
        publish();
        return shards.metadataVersion();
    }

    void growTo(int count) {
        int former = shards.count();
        if (count < former || count > Shards.MAX) {
            throw Refusal.preconditionFailed("there are %d shards, which can grow to at most %d, and cannot become %d"
                    .formatted(former, Shards.MAX, count));
        }
        if (count > former) {
            shards.setCount(count);
            if (former == 1) {
                shards.raiseMetadataVersion();
                feed.restart();
                start();
            }
            publish(former);
            for (Iterator<Fact> all = metadata.facts().iterator(); all.hasNext(); ) {
                outbox.sendToAll(
                        IntStream.range(former, count), new ShardNotice.MetadataCopied(MetadataFacts.nextChunk(all)));
            }
        }
    }

    /** Ends the version, if anything has changed. */
    void publish() {
        publish(shards.count());
    }

    private void publish(int shardCount) {
        if (pending.size() > 0) {
            shards.raiseMetadataVersion();
            ByteBuffer facts = ByteBuffer.wrap(pending.toByteArray());
            pending.clear();
            outbox.sendToAll(IntStream.range(1, shardCount), new ShardNotice.MetadataCopied(facts));
            feed.add(facts);
        }
    }

    private void start() {
        outbox.beforeEachMessage(this::publish);
        recorder.observe((kind, fact) -> {
            if (Metadata.includes(kind)) {
                MetadataFacts.add(kind, fact, pending);
            }
        });
    }
}
