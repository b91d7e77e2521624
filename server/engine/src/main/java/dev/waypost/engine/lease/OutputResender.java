package dev.waypost.engine.lease;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.lease.LeaseFacts.OutputsQueued;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Rebuilds the oldest outputs that a node has missed, by reading their messages back from the journal. */
final class OutputResender implements MessageStore.Reader {
    private static final int MAX_BYTES = 4 << 20;
    private static final Output DAMAGED = new Output(
            0, 0, new Event.Refused(ReplyCode.INTERNAL_ERROR.because("a message for this client is damaged on disk")));

    private final MessageStore messageStore;
    private final List<OutputsQueued> groups = new ArrayList<>();
    private final List<MessageReference> wanted = new ArrayList<>();
    /** The first of the wanted messages. Empty stands for a damaged one. */
    private final List<Optional<Message>> found = new ArrayList<>();

    OutputResender(MessageStore messageStore, Collection<OutputsQueued> missed) {
        this.messageStore = messageStore;
        long bytes = 0;
        for (Iterator<OutputsQueued> oldest = missed.iterator(); oldest.hasNext() && bytes < MAX_BYTES; ) {
            OutputsQueued group = oldest.next();
            groups.add(group);
            wanted.addAll(group.messageReferences());
            bytes += group.sizeBytes() + group.events().length;
        }
    }

    /** Null while messages are being read from disk. */
    @Nullable
    List<ToNode.Outputs> poll() {
        while (found.size() < wanted.size()) {
            List<MessageReference> rest = wanted.subList(found.size(), wanted.size());
            IndexEntry entry = rest.get(0).entry();
            Message message = messageStore.read(this, entry, () -> rest.stream().map(MessageReference::entry));
            if (message == null && messageStore.unreadable(this, entry) == null) {
                return null;
            }
            found.add(Optional.ofNullable(message).map(rest.get(0)::asSent));
        }
        List<ToNode.Outputs> rebuilt = new ArrayList<>();
        int first = 0;
        for (OutputsQueued group : groups) {
            int end = first + group.messageReferences().size();
            rebuilt.add(rebuild(group, found.subList(first, end)));
            first = end;
        }
        return rebuilt;
    }

    void close() {
        messageStore.removeReader(this);
    }

    /** A read's arrival starts a round, and every round polls. */
    @Override
    public void wake() {}

    private static ToNode.Outputs rebuild(OutputsQueued group, List<Optional<Message>> messages) {
        if (messages.contains(Optional.<Message>empty())) {
            return new ToNode.Outputs(group.connection(), group.appliedCount(), List.of(DAMAGED));
        }
        Iterator<Optional<Message>> next = messages.iterator();
        return group.withMessages(() -> next.next().orElseThrow());
    }
}
