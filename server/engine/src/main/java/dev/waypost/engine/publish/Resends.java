package dev.waypost.engine.publish;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.topology.Topology;
import dev.waypost.store.index.Entry;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Sends a message from history to one queue again. Facts may refer only to live blobs, so the whole message is stored
 * anew.
 */
public final class Resends {
    private final Topology topology;
    private final Shelf shelf;
    private final Enqueuer enqueuer;
    private final Chronicle chronicle;

    public Resends(Topology topology, Shelf shelf, Enqueuer enqueuer, Chronicle chronicle) {
        this.topology = topology;
        this.shelf = shelf;
        this.enqueuer = enqueuer;
        this.chronicle = chronicle;
    }

    /**
     * Sends a copy of the message that was stored at an address. The copy bypasses de-duplication.
     *
     * @param parts the content of its body's parts, if it is split
     */
    public void resend(Queue queue, Message message, long address, List<byte[]> parts, Signature by) {
        LengthLimit.requireRoom(queue, message.bodyBytes());
        Message copy = message.with(message.properties(), message.notes().copiedFrom(address));
        if (copy.isSplit()) {
            copy = copy.splitInto(parts.stream()
                    .map(part -> shelf.putPart(ByteBuffer.wrap(part)))
                    .toList());
        }
        Entry stored = shelf.put(copy);
        chronicle.note(new Note.Copied(
                topology.host(queue.host()).id(), stored.extent(), copy.notes().origin(), false, chronicle.sign(by)));
        enqueuer.enter(queue, new Arrival(stored, copy.properties().priority(), Admission.ttlMillis(copy), null));
    }
}
