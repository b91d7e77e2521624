package dev.waypost.engine.storage;

import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * Keeps blobs live that no queue refers to. A <em>stage</em> is a numbered list of blobs, which compaction must keep
 * until the stage is released.
 */
public final class StagingArea {
    private final FactRecorder recorder;
    private final Long2ObjectHashMap<List<Extent>> stages = new Long2ObjectHashMap<>();
    private long nextStage;

    public StagingArea(FactRecorder recorder) {
        this.recorder = recorder;
    }

    public long newStage() {
        return nextStage++;
    }

    public void add(long stage, Extent blob) {
        recorder.record(new Staged(stage, blob), this, false);
    }

    public List<Extent> blobsIn(long stage) {
        return stages.getOrDefault(stage, List.of());
    }

    /** The stage can then be used again. */
    public void release(long stage) {
        if (stages.containsKey(stage)) {
            recorder.record(new Unstaged(stage), this, false);
        }
    }

    /** Releases the stages of the clients that a new engine has not taken over, and keeps the numbers of the others. */
    public void retainOnly(Set<Long> inUse) {
        List.copyOf(stages.keySet()).stream()
                .filter(stage -> !inUse.contains(stage))
                .forEach(this::release);
        inUse.forEach(stage -> nextStage = Math.max(nextStage, stage + 1));
    }

    public void addTo(Snapshot snapshot) {
        stages.forEach((stage, blobs) -> {
            List<Extent> copy = List.copyOf(blobs);
            snapshot.addAll(copy, blob -> new Staged(stage, blob));
            snapshot.keepBlobs(copy);
        });
    }

    public record Staged(long stage, Extent blob) implements StateChange<StagingArea> {
        public static Staged read(Decoder in) {
            return new Staged(in.number(), Extent.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            blob.writeTo(out.number(stage));
        }

        @Override
        public void applyTo(StagingArea staging) {
            staging.stages.computeIfAbsent(stage, unused -> new ArrayList<>()).add(blob);
        }
    }

    public record Unstaged(long stage) implements StateChange<StagingArea> {
        public static Unstaged read(Decoder in) {
            return new Unstaged(in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(stage);
        }

        @Override
        public void applyTo(StagingArea staging) {
            staging.stages.remove(stage);
        }
    }
}
