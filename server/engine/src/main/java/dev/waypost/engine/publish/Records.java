package dev.waypost.engine.publish;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.tally.Count;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.store.index.Entry;

/** Records in history and in the exchange's counters that a message was published, or was unroutable. */
public final class Records {
    private final Chronicle chronicle;

    public Records(Chronicle chronicle) {
        this.chronicle = chronicle;
    }

    public void published(Channel channel, Exchange exchange, Entry stored) {
        exchange.tally().count(Count.PUBLISHED);
        chronicle.note(new Note.Published(channel.host().id(), stored.extent(), chronicle.sign(channel.signature())));
    }

    public void unrouted(Exchange exchange, Entry stored, boolean returned) {
        exchange.tally().count(returned ? Count.RETURNED : Count.DROPPED);
        chronicle.noteDurably(new Note.Unrouted(stored.address(), returned));
    }
}
