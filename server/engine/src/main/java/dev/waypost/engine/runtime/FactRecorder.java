package dev.waypost.engine.runtime;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.Journal;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Appends a fact to the journal and applies it to the state. The round's outputs wait until the fact is durable. */
public final class FactRecorder {
    private final @Nullable Journal journal;
    private final Encoder scratch = new Encoder();
    private final FeatureLevel featureLevel = new FeatureLevel(this);

    private @Nullable BiConsumer<FactKind, Encoder> observer;

    /** Without a journal, it is for state that is only ever replayed. */
    public FactRecorder(@Nullable Journal journal) {
        this.journal = journal;
    }

    /** The shard whose journal this is. */
    public int shard() {
        return journal == null ? Shards.METADATA : Shards.ofAddress(journal.endAddress());
    }

    /** The observer sees each further fact before it is applied. It must copy the fact, and record none. */
    public void observe(BiConsumer<FactKind, Encoder> wanted) {
        observer = wanted;
    }

    /** Appends a fact that another shard has recorded. The caller applies it. */
    public void appendCopy(FactKind kind, byte[] fact) {
        append(kind, scratch.clear().raw(fact), true);
    }

    /** A fact that needs a higher level is refused, and nothing is recorded. */
    public FeatureLevel featureLevel() {
        return featureLevel;
    }

    /**
     * Records a fact about a subject.
     *
     * @param durable false if a restart would undo the fact anyway, so that it needs no fsync
     */
    public <S> void record(StateChange<S> fact, S subject, boolean durable) {
        record(fact, subject, (state, change) -> change.applyTo(state), durable);
    }

    /** For a fact of the API, which knows nothing of the state and so cannot apply itself. */
    public <S, F extends Fact> void record(F fact, S subject, BiConsumer<S, F> apply, boolean durable) {
        append(fact, durable);
        try {
            apply.accept(subject, fact);
        } catch (RuntimeException failure) {
            throw failure instanceof StoreException ? failure : new BrokenInvariant(fact.kind(), failure);
        }
    }

    /** For a fact that changes no state. */
    void append(Fact fact, boolean durable) {
        fact.writeTo(scratch.clear());
        append(fact.kind(), scratch, durable);
    }

    private void append(FactKind kind, Encoder fact, boolean durable) {
        featureLevel.require(kind);
        requireNonNull(journal).appendFact(kind.code(), fact);
        if (durable) {
            journal.requireSync();
        }
        if (observer != null) {
            observer.accept(kind, fact);
        }
    }

    /** A positive number that differs from every number returned before the latest fact. */
    public long uniqueNumber() {
        return requireNonNull(journal).endAddress() + 1;
    }
}
