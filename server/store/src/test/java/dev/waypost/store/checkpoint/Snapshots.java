package dev.waypost.store.checkpoint;

import dev.waypost.store.codec.Decoder;
import java.io.ByteArrayOutputStream;

/** Opens a snapshot to tests. Otherwise only the checkpoint's file has reason to read one. */
public final class Snapshots {
    private Snapshots() {}

    /** Returns its facts, each a code and its bytes. */
    public static Decoder complete(Snapshot snapshot) {
        snapshot.advance(Integer.MAX_VALUE);
        var facts = new ByteArrayOutputStream();
        snapshot.encodeSoFar().forEachPiece(facts::writeBytes);
        return new Decoder(facts.toByteArray());
    }
}
