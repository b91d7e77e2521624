package dev.waypost.engine.publish;

import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.runtime.HistoryRecorder;
import dev.waypost.engine.session.Channel;
import dev.waypost.store.index.IndexEntry;
import org.jspecify.annotations.Nullable;

/** Records in history and in the exchange's counters that a message was published, or was unroutable. */
final class PublishHistory {
    private PublishHistory() {}

    /** The exchange is null if another shard counts the publish. */
    static void published(HistoryRecorder history, Channel channel, @Nullable Exchange exchange, IndexEntry stored) {
        if (exchange != null) {
            exchange.counters().increment(Counter.PUBLISHED);
        }
        history.note(new HistoryNote.Published(
                channel.host().id(), stored.extent(), history.writeActor(channel.actorRef())));
    }

    static void unrouted(HistoryRecorder history, Exchange exchange, IndexEntry stored, boolean returned) {
        exchange.counters().increment(returned ? Counter.RETURNED : Counter.DROPPED);
        history.noteDurably(new HistoryNote.Unrouted(stored.address(), returned));
    }
}
