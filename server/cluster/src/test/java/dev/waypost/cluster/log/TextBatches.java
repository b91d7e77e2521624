package dev.waypost.cluster.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.JournalPosition;
import java.nio.ByteBuffer;
import java.util.List;

/** Batches whose items are text, which the log never looks into. */
final class TextBatches {
    private TextBatches() {}

    static Batch batch(long address, String text, boolean continued, Runnable whenDurable) {
        return new Batch(
                new JournalPosition(address, 3),
                ByteBuffer.wrap(text.getBytes(UTF_8)),
                1234,
                continued,
                true,
                whenDurable);
    }

    static List<String> textsOf(ReplicatedBatch replicated) {
        return replicated.batches().stream()
                .map(batch -> UTF_8.decode(batch.items().duplicate()).toString())
                .toList();
    }
}
