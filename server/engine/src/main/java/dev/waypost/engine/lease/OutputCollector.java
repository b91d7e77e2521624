package dev.waypost.engine.lease;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects one connection's outputs of a round, each with the blob that its message is in. */
final class OutputCollector {
    /** Keeps a group far below the size of a link's frame. */
    private static final int MAX_GROUP_BYTES = 256 << 10;

    private final MessageStore messageStore;
    private final List<Group> groups = new ArrayList<>(1);
    private int lastGroupBytes;
    private @Nullable Source next;

    /** What one {@link ToNode.Outputs} carries. */
    record Group(List<Output> outputs, List<MessageReference> messages) {}

    private record Source(IndexEntry entry, Message stored) {}

    OutputCollector(MessageStore messageStore) {
        this.messageStore = messageStore;
    }

    boolean isEmpty() {
        return groups.isEmpty();
    }

    /** Says where the next message is stored. Without this, as for a direct reply, it is stored now. */
    void nextMessageIs(IndexEntry entry, Message stored) {
        next = new Source(entry, stored);
    }

    /** Returns the output's size. */
    int add(Output output) {
        if (groups.isEmpty() || lastGroupBytes >= MAX_GROUP_BYTES) {
            groups.add(new Group(new ArrayList<>(), new ArrayList<>()));
            lastGroupBytes = 0;
        }
        Group group = groups.get(groups.size() - 1);
        group.outputs().add(output);
        if (output.event() instanceof Event.WithMessage carrier) {
            Message sent = carrier.message();
            Source source = next != null ? next : new Source(messageStore.appendUnlessLatest(sent), sent);
            group.messages().add(MessageReference.of(source.entry(), source.stored(), sent));
            next = null;
        }
        int bytes = ToNode.Outputs.bytesOf(output);
        lastGroupBytes += bytes;
        return bytes;
    }

    /** Takes the groups. There is at least one, which may be empty. */
    List<Group> drain() {
        List<Group> taken = groups.isEmpty() ? List.of(new Group(List.of(), List.of())) : List.copyOf(groups);
        groups.clear();
        return taken;
    }
}
