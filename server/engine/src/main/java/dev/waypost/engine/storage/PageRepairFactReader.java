package dev.waypost.engine.storage;

import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.PageRepair;
import dev.waypost.store.journal.FactReader;
import java.util.List;

/** Finds the facts that append to an index, from which a damaged page can be written again. */
public record PageRepairFactReader(PageRepair.Appends appends) implements FactReader {
    @Override
    public void read(int kind, Decoder in) {
        if (kind == FactKind.ENQUEUED.code()) {
            MessageFacts.Enqueued fact = MessageFacts.Enqueued.read(in);
            appends.appended(
                    QueueRegistry.indexId(fact.queueId(), fact.priority()),
                    fact.offset(),
                    IndexEntry.LAYOUT.writeAll(List.of(fact.entry())));
        } else if (kind == FactKind.LIST_APPENDED.code()) {
            ListFacts.ListAppended fact = ListFacts.ListAppended.read(in);
            appends.appended(fact.indexId(), PageRepair.Appends.NO_OFFSET, fact.element());
        }
    }
}
