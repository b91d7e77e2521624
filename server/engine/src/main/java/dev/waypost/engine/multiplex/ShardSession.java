package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.ShardLinks;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.shard.Shards;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.agrona.collections.Int2ObjectHashMap;

/**
 * One shard's part of a client's connection: to that shard, it is the client. It collects the commands of one pass into
 * a submission. The {@link ClientPeer} methods are called from the shard's threads, and the rest from the connection's.
 */
final class ShardSession implements ClientPeer {
    /** Above every correlation that a client uses. */
    private static final int FIRST_CALL_ID = 1 << 24;

    private static final int COMMAND_BYTES = 128;

    final int shard;
    private final MultiplexedConnection connection;
    private final ClientPeer client;
    private final Int2ObjectHashMap<Call> calls = new Int2ObjectHashMap<>();
    private List<Command> batch = new ArrayList<>();
    private List<SubmissionHold> holds = new ArrayList<>(1);
    private int batchBytes;
    private int lastCallId = FIRST_CALL_ID;
    private long metadataVersion;
    private long commandCount;
    private long answeredCount;
    private long lastAck;
    private boolean isUsed;
    private boolean hasDisconnected;
    private volatile boolean awaitsRoom;

    /** The count is of the commands up to this one. */
    private record Call(int channel, long commandCount, Consumer<Event> onAnswer) {}

    ShardSession(int shard, MultiplexedConnection connection, ClientPeer client) {
        this.shard = shard;
        this.connection = connection;
        this.client = client;
    }

    static boolean isCall(int correlation) {
        return correlation > FIRST_CALL_ID;
    }

    /** Whether the client has had anything done here, beyond logging in and setting up channels. */
    boolean isUsed() {
        return isUsed;
    }

    void markUsed() {
        isUsed = true;
    }

    /** Sends a request that is answered only if it is refused. Returns its position, for {@link #hasAnswered}. */
    long tell(int channel, int correlation, Request request) {
        long version = connection.table().version();
        if (version > metadataVersion && shard != Shards.METADATA) {
            metadataVersion = version;
            add(new Command(0, 0, false, new ShardRequest.AwaitMetadata(version)));
        }
        add(new Command(channel, correlation, isCall(correlation), request));
        lastAck = request instanceof Request.Settle ? commandCount : lastAck;
        return commandCount;
    }

    /** The callback gets the answer, or the refusal that has ended the channel first. */
    void call(int channel, Request request, Consumer<Event> onAnswer) {
        lastCallId = lastCallId == Integer.MAX_VALUE ? FIRST_CALL_ID + 1 : lastCallId + 1;
        long position = tell(channel, lastCallId, request);
        calls.put(lastCallId, new Call(channel, position, onAnswer));
    }

    /** Sends a request that does not depend on the metadata, and so need not wait for it. */
    void notify(Request request) {
        add(new Command(0, 0, false, request));
    }

    /** Whether all commands up to this position are known to be durable. */
    boolean hasAnswered(long position) {
        return answeredCount >= position;
    }

    boolean hasUnansweredAcks() {
        return !hasAnswered(lastAck);
    }

    void answered(Output output) {
        Call call = calls.remove(output.correlation());
        if (call != null) {
            answeredCount = Math.max(answeredCount, call.commandCount());
            call.onAnswer().accept(output.event());
        }
    }

    /** The shard has closed a channel, and will drop its further requests. */
    void failCalls(int channel, Event.Refused refusal) {
        List<Integer> ids = calls.keySet().stream()
                .filter(id -> Objects.requireNonNull(calls.get(id)).channel() == channel)
                .toList();
        ids.stream().map(calls::remove).toList().forEach(call -> call.onAnswer().accept(refusal));
    }

    /** Tells the shard that the client has room again, if the shard has found it full. */
    void drained() {
        if (awaitsRoom) {
            awaitsRoom = false;
            notify(new Request.Drained());
        }
    }

    void flush(ShardLinks links) {
        if (!batch.isEmpty()) {
            List<SubmissionHold> held = holds;
            links.submit(shard, new Submission(this, batch, batchBytes, () -> held.forEach(SubmissionHold::release)));
            batch = new ArrayList<>();
            holds = new ArrayList<>(1);
            batchBytes = 0;
        }
    }

    @Override
    public void send(List<Output> outputs) {
        connection.receive(this, outputs);
    }

    @Override
    public boolean hasRoom() {
        if (client.hasRoom()) {
            return true;
        }
        awaitsRoom = true;
        // The client may have said that it has room just before the flag was set.
        return client.hasRoom();
    }

    @Override
    public void reserve(Message message) {
        client.reserve(message);
    }

    @Override
    public boolean hasMemoryFor(int storedBytes, int splitBodyBytes) {
        return client.hasMemoryFor(storedBytes, splitBodyBytes);
    }

    @Override
    public boolean wantsDuplicateNotice() {
        return client.wantsDuplicateNotice();
    }

    @Override
    public boolean takesBursts() {
        return client.takesBursts();
    }

    @Override
    public MemoryAccount account() {
        return connection.account();
    }

    private void add(Command command) {
        // The shard would take it for the first command of a new connection, which nobody would end.
        if (hasDisconnected) {
            return;
        }
        hasDisconnected = command.request() instanceof Request.Disconnect;
        batch.add(command);
        commandCount++;
        batchBytes += COMMAND_BYTES + Submission.bodyBytesOf(command.request());
        SubmissionHold hold = connection.currentHold();
        if (hold != null && (holds.isEmpty() || holds.get(holds.size() - 1) != hold)) {
            holds.add(hold.retain());
        }
    }
}
