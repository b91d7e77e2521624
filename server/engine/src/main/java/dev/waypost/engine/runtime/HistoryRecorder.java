package dev.waypost.engine.runtime;

import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.segment.Extent;

/** Writes history notes and actors to the journal. Most ask for no fsync, and share that of the facts they explain. */
public final class HistoryRecorder {
    private final Journal journal;
    private final FactRecorder recorder;

    public HistoryRecorder(Journal journal) {
        this.journal = journal;
        this.recorder = new FactRecorder(journal);
    }

    public void note(HistoryNote note) {
        recorder.append(note, false);
    }

    /** For a note that is the only record of a confirmed publish. */
    public void noteDurably(HistoryNote note) {
        recorder.append(note, true);
    }

    /** Writes the actor to the journal, unless it was written recently. Returns the blob for a fact to refer to. */
    public Extent writeActor(ActorRef actorRef) {
        return actorRef.writeTo(journal);
    }
}
