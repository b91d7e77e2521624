package dev.waypost.engine.metadata;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;

/** What one shard knows of the others: how many there are, and how much it has taken from each. */
public final class ShardRegistry {
    private final FactRecorder recorder;
    private final int own;
    private final long[] receivedSequences = new long[Shards.MAX];
    private int count = 1;
    private long metadataVersion;

    public ShardRegistry(FactRecorder recorder) {
        this.recorder = recorder;
        this.own = recorder.shard();
    }

    public int own() {
        return own;
    }

    /** The other shards only copy the metadata. */
    public boolean decidesMetadata() {
        return own == Shards.METADATA;
    }

    public int count() {
        return count;
    }

    /** It stays 0 for as long as there is one shard. */
    public long metadataVersion() {
        return metadataVersion;
    }

    /** The last envelope that this shard has taken from another. */
    public long receivedSequence(int source) {
        return receivedSequences[source];
    }

    public void setCount(int changed) {
        recorder.record(new ShardCountSet(changed), this, true);
    }

    public void raiseMetadataVersion() {
        recorder.record(new MetadataVersionSet(metadataVersion + 1), this, true);
    }

    public void received(int source, long sequence) {
        recorder.record(new ForwardsReceived(source, sequence), this, true);
    }

    /** The part of it that is metadata. */
    public List<Fact> facts() {
        return count == 1 ? List.of() : List.of(new ShardCountSet(count), new MetadataVersionSet(metadataVersion));
    }

    public void addTo(Snapshot snapshot) {
        facts().forEach(snapshot::add);
        for (int source = 0; source < Shards.MAX; source++) {
            if (receivedSequences[source] != 0) {
                snapshot.add(new ForwardsReceived(source, receivedSequences[source]));
            }
        }
    }

    public record ShardCountSet(int count) implements StateChange<ShardRegistry> {
        public static ShardCountSet read(Decoder in) {
            return new ShardCountSet(in.smallNumber());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(count);
        }

        @Override
        public void applyTo(ShardRegistry shards) {
            shards.count = count;
        }
    }

    /** Ends the facts of one version. */
    public record MetadataVersionSet(long version) implements StateChange<ShardRegistry> {
        public static MetadataVersionSet read(Decoder in) {
            return new MetadataVersionSet(in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(version);
        }

        @Override
        public void applyTo(ShardRegistry shards) {
            shards.metadataVersion = version;
        }
    }

    public record ForwardsReceived(int source, long sequence) implements StateChange<ShardRegistry> {
        public static ForwardsReceived read(Decoder in) {
            return new ForwardsReceived(in.smallNumber(), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(source).number(sequence);
        }

        @Override
        public void applyTo(ShardRegistry shards) {
            shards.receivedSequences[source] = sequence;
        }
    }
}
