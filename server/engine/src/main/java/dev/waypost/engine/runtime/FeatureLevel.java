package dev.waypost.engine.runtime;

import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.StoreException;

/** The state's {@linkplain FeatureLevels feature level}. It only rises. Any thread may read it. */
public final class FeatureLevel {
    private final FactRecorder recorder;
    private int maxLevel = FeatureLevels.MAX;
    private volatile int level = FeatureLevels.INITIAL;

    FeatureLevel(FactRecorder recorder) {
        this.recorder = recorder;
    }

    public int current() {
        return level;
    }

    /** Replay stops at a higher level, before it meets a fact of that level. */
    public void limitTo(int max) {
        maxLevel = max;
    }

    /** Does nothing if the level is that high already. */
    public void raiseTo(int wanted) {
        if (wanted > level) {
            recorder.record(new FeatureLevelRaised(wanted), this, true);
        }
    }

    /** Call it before any other part of the state is added. */
    public void addTo(Snapshot snapshot) {
        if (level > FeatureLevels.INITIAL) {
            snapshot.add(new FeatureLevelRaised(level));
        }
    }

    void require(FactKind kind) {
        if (kind.featureLevel() > level) {
            throw Refusal.preconditionFailed("%s needs feature level %d, and the cluster is at %d: upgrade every node"
                    .formatted(kind, kind.featureLevel(), level));
        }
    }

    public record FeatureLevelRaised(int level) implements StateChange<FeatureLevel> {
        public static FeatureLevelRaised read(Decoder in) {
            return new FeatureLevelRaised(in.smallNumber());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(level);
        }

        @Override
        public void applyTo(FeatureLevel state) {
            if (level > state.maxLevel) {
                throw new StoreException(FeatureLevels.tooOld("this node", state.maxLevel, level));
            }
            state.level = level;
        }
    }
}
