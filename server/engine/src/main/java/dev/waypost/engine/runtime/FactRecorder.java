package dev.waypost.engine.runtime;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.Journal;
import java.util.function.BiConsumer;

/** Appends a fact to the journal and applies it to the state. The round's outputs wait until the fact is durable. */
public final class FactRecorder {
    private final Journal journal;
    private final Encoder scratch = new Encoder();
    private final FeatureLevel featureLevel = new FeatureLevel(this);

    public FactRecorder(Journal journal) {
        this.journal = journal;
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
        FactKind kind = fact.kind();
        featureLevel.require(kind);
        fact.writeTo(scratch.clear());
        journal.appendFact(kind.code(), scratch);
        if (durable) {
            journal.requireSync();
        }
    }

    /** A positive number that differs from every number returned before the latest fact. */
    public long uniqueNumber() {
        return journal.endAddress() + 1;
    }
}
