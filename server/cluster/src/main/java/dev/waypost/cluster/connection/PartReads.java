package dev.waypost.cluster.connection;

import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.store.segment.Extent;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The reads of split bodies that wait for the leader. A few are sent at a time, and again on each new link. */
final class PartReads {
    private static final int MAX_SENT = 16;

    private final ArrayDeque<Read> unsent = new ArrayDeque<>();
    private final Map<Long, Read> sent = new HashMap<>();
    private long lastId;

    private record Read(ToLeader.ReadParts request, Consumer<List<byte[]>> then) {}

    void add(List<Extent> parts, Consumer<List<byte[]>> then) {
        unsent.addLast(new Read(new ToLeader.ReadParts(++lastId, parts), then));
    }

    void sendSome(List<ToLeader> outgoing) {
        while (!unsent.isEmpty() && sent.size() < MAX_SENT) {
            Read read = unsent.removeFirst();
            sent.put(read.request().id(), read);
            outgoing.add(read.request());
        }
    }

    void receive(ToNode.Parts parts) {
        Optional.ofNullable(sent.remove(parts.id()))
                .ifPresent(read -> read.then().accept(parts.contents()));
    }

    void detach() {
        sent.values().forEach(unsent::addFirst);
        sent.clear();
    }

    /** Answers every read with no parts, which closes its connection. */
    void failAll() {
        detach();
        while (!unsent.isEmpty()) {
            unsent.removeFirst().then().accept(List.of());
        }
    }
}
