package dev.waypost.engine.shard;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.client.SplitBodyReader;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ShardLinks;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.shard.ForwardedMessage;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.session.PendingOutputs;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.engine.storage.UnreadableMessage;
import dev.waypost.store.index.IndexEntry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes the outbox's entries for one shard on, as a client of that shard, one request at a time. Each answer says how
 * far the shard has got, and the next request begins there. So a request may be lost or repeated at no harm.
 */
final class OutboxSender implements MessageStore.Reader {
    private static final int MAX_BYTES = 256 << 10;
    private static final int MAX_ENVELOPES = 1024;
    private static final long RETRY_MILLIS = 1000;

    private final EngineContext context;
    private final int target;
    private final ShardLinks links;
    private final PendingOutputs pendingOutputs;
    private final DeadlineQueue<OutboxSender> runs;
    private final Runnable whenTaken;
    private Link link = new Link();
    private boolean awaitsAnswer;
    private long receivedSequence;

    /** How many parts of the oldest message the shard has been sent. */
    private int sentParts;

    private @Nullable List<byte[]> readPart;

    OutboxSender(
            EngineContext context,
            int target,
            ShardLinks links,
            PendingOutputs pendingOutputs,
            DeadlineQueue<OutboxSender> runs,
            Runnable whenTaken) {
        this.whenTaken = whenTaken;
        this.context = context;
        this.target = target;
        this.links = links;
        this.pendingOutputs = pendingOutputs;
        this.runs = runs;
    }

    @Override
    public void wake() {
        runs.makeDue(this);
    }

    void run() {
        if (awaitsAnswer) {
            return;
        }
        long taken = context.outbox
                .upcoming(target)
                .takeWhile(entry -> entry.sequence() <= receivedSequence)
                .count();
        if (taken > 0) {
            remove(taken);
            return;
        }
        List<ForwardedMessage> messages = nextMessages();
        if (!messages.isEmpty() && sentParts < messages.get(0).message().partCount()) {
            sendPart(messages.get(0).message());
        } else if (!messages.isEmpty()) {
            sentParts = 0;
            int sizeBytes = messages.stream()
                    .mapToInt(next -> next.message().stored().length)
                    .sum();
            send(new ShardRequest.Forward(context.shards.own(), messages), sizeBytes);
        }
    }

    void close() {
        link.disconnect();
    }

    /** Those that are in memory. A split message can only be the first, since its parts go before it. */
    private List<ForwardedMessage> nextMessages() {
        List<Envelope> entries =
                context.outbox.upcoming(target).limit(MAX_ENVELOPES).toList();
        List<ForwardedMessage> messages = new ArrayList<>();
        ForwardedMessage last = null;
        for (int i = 0, bytes = 0; i < entries.size(); i++) {
            IndexEntry stored = entries.get(i).message();
            if (last == null || last.address() != stored.address()) {
                Message message = bytes >= MAX_BYTES || (last != null && stored.split())
                        ? null
                        : read(entries.subList(i, entries.size()));
                if (message == null) {
                    break;
                }
                bytes += stored.sizeBytes();
                last = new ForwardedMessage(message, stored.address(), new ArrayList<>(1));
                messages.add(last);
            }
            last.envelopes().add(entries.get(i));
        }
        UnreadableMessage damaged = last != null || entries.isEmpty()
                ? null
                : context.messageStore.unreadable(this, entries.get(0).message());
        if (damaged != null) {
            setAside(entries.get(0), damaged);
        }
        return messages;
    }

    private @Nullable Message read(List<Envelope> upcoming) {
        return context.messageStore.read(
                this, upcoming.get(0).message(), () -> upcoming.stream().map(Envelope::message));
    }

    private void sendPart(Message message) {
        List<byte[]> part = readPart;
        readPart = null;
        if (part == null) {
            awaitsAnswer = true;
            // The part may not be in the journal's files before this round is.
            int index = sentParts;
            pendingOutputs.add(() -> SplitBodyReader.of(context.store)
                    .read(message, index, index + 1, read -> whenAnswered(() -> readPart = read)));
        } else if (part.isEmpty()) {
            Envelope oldest = context.outbox.upcoming(target).findFirst().orElseThrow();
            setAside(oldest, new UnreadableMessage(oldest.message().extent(), message));
        } else {
            byte[] content = part.get(0);
            send(
                    new ShardRequest.ForwardPart(context.shards.own(), sentParts++, ByteBuffer.wrap(content)),
                    content.length);
        }
    }

    /** A notice cannot be skipped, since the shard would then disagree with the others for ever. */
    private void setAside(Envelope oldest, UnreadableMessage damaged) {
        if (oldest.kind() == Envelope.Kind.NOTICE) {
            context.alarms.raise(
                    AlarmKind.DAMAGED_MESSAGE,
                    null,
                    null,
                    "shard %d gets nothing from shard %d, whose journal is damaged at address %d"
                            .formatted(
                                    target,
                                    context.shards.own(),
                                    oldest.message().address()));
            context.messageStore.removeReader(this);
            runs.bringForward(this, context.clock.after(RETRY_MILLIS));
        } else if (context.messageStore.quarantineDelayed(this, oldest.message(), damaged)) {
            remove(1);
        }
    }

    private void remove(long count) {
        context.outbox.remove(target, count);
        whenTaken.run();
        sentParts = 0;
        readPart = null;
        wake();
    }

    /** The request leaves once its entries are durable. */
    private void send(ShardRequest request, int sizeBytes) {
        awaitsAnswer = true;
        Submission submission = new Submission(link, List.of(new Command(0, 0, true, request)), sizeBytes, () -> {});
        pendingOutputs.add(() -> links.submit(target, submission));
    }

    private void whenAnswered(Runnable change) {
        context.store.executors().engine().execute(() -> {
            change.run();
            awaitsAnswer = false;
            wake();
        });
    }

    /** A connection to the shard. It is refused if this node has lost its lease there, and is then replaced. */
    private final class Link implements ClientPeer {
        private boolean isRefused;

        @Override
        public void send(List<Output> outputs) {
            for (Output output : outputs) {
                if (isRefused) {
                    return;
                }
                isRefused = output.event() instanceof Event.Refused;
                whenAnswered(() -> take(output.event()));
            }
        }

        @Override
        public boolean hasRoom() {
            return false;
        }

        @Override
        public void reserve(Message message) {}

        void disconnect() {
            links.submit(
                    target,
                    new Submission(this, List.of(new Command(0, 0, false, new Request.Disconnect(false))), () -> {}));
        }

        private void take(Event answer) {
            if (answer instanceof ShardEvent.Received received) {
                receivedSequence = received.sequence();
            } else if (answer instanceof Event.Refused) {
                disconnect();
                link = new Link();
                sentParts = 0;
                readPart = null;
            }
        }
    }
}
