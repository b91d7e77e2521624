package dev.waypost.engine.chronicle;

import dev.waypost.engine.fact.Recorder;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.segment.Extent;

/** Writes history notes and actors to the journal. Most ask for no fsync, and share that of the facts they explain. */
public final class Chronicle {
    /** An actor is written again this often, so its blob is retained about as long as the facts that use it. */
    private static final long REWRITE_AFTER_BYTES = 1 << 20;

    private final Journal journal;
    private final Recorder recorder;

    public Chronicle(Journal journal) {
        this.journal = journal;
        this.recorder = new Recorder(journal);
    }

    public void note(Note note) {
        recorder.record(note, this, false);
    }

    /** For a note that is the only record of a confirmed publish. */
    public void noteDurably(Note note) {
        recorder.record(note, this, true);
    }

    /** Writes the actor to the journal, unless it was written recently. Returns the blob for a fact to refer to. */
    public Extent sign(Signature signature) {
        if (signature.stored.sizeBytes() == 0
                || journal.endAddress() - signature.stored.address() > REWRITE_AFTER_BYTES) {
            signature.stored = journal.appendBlob(signature.party.toBytes());
        }
        return signature.stored;
    }
}
