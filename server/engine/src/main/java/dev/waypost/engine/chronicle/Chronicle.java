package dev.waypost.engine.chronicle;

import dev.waypost.engine.fact.Recorder;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.segment.Extent;

/** Writes notes and parties to the journal. As a rule they ask for no sync, but go with the facts that they explain. */
public final class Chronicle {
    /** A party is written again this often, so that it leaves history at about the same time as what refers to it. */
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

    /** For a note that is all that there is to show for a confirm. */
    public void noteDurably(Note note) {
        recorder.record(note, this, true);
    }

    /** Returns the blob to refer to. */
    public Extent sign(Signature signature) {
        if (signature.stored.sizeBytes() == 0
                || journal.endAddress() - signature.stored.address() > REWRITE_AFTER_BYTES) {
            signature.stored = journal.appendBlob(signature.party.toBytes());
        }
        return signature.stored;
    }
}
