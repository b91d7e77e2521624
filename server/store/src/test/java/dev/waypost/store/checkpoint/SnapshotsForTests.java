package dev.waypost.store.checkpoint;

import dev.waypost.store.codec.Decoder;
import java.io.ByteArrayOutputStream;

/** Lets tests read a snapshot's facts, which otherwise only the checkpoint file does. */
public final class SnapshotsForTests {
    private SnapshotsForTests() {}

    /** Completes the snapshot and returns its facts, each a code and its bytes. */
    public static Decoder complete(Snapshot snapshot) {
        snapshot.advance(Integer.MAX_VALUE);
        var facts = new ByteArrayOutputStream();
        snapshot.encodeSoFar().forEachChunk(facts::writeBytes);
        return new Decoder(facts.toByteArray());
    }
}
