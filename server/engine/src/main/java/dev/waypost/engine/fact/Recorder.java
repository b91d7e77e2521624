package dev.waypost.engine.fact;

import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.Journal;

/** Makes a fact so: appends it to the journal and applies it. Outputs then wait until its batch is durable. */
public final class Recorder {
    private final Journal journal;
    private final Encoder scratch = new Encoder();

    public Recorder(Journal journal) {
        this.journal = journal;
    }

    /**
     * Records a fact about a subject.
     *
     * @param durable false if a restart would undo the fact anyway, so that it is worth no sync
     */
    public <S> void record(Fact<S> fact, S subject, boolean durable) {
        fact.writeTo(scratch.clear());
        journal.appendFact(fact.code(), scratch);
        if (durable) {
            journal.requireSync();
        }
        try {
            fact.applyTo(subject);
        } catch (RuntimeException failure) {
            throw failure instanceof StoreException ? failure : new BrokenInvariant(fact.kind(), failure);
        }
    }

    /** A number above 0 that no earlier fact can have been given. */
    public long uniqueNumber() {
        return journal.endAddress() + 1;
    }
}
