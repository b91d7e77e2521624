package dev.waypost.engine.session;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.StagingArea;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The engine's state for one client connection, from its first request to its last. */
public final class Connection {
    private final ClientPeer peer;
    private final MemoryAccount account;
    private final SessionRecorder recorder;
    private final PendingOutputs pendingOutputs;
    private final StagingArea staging;
    private final Int2ObjectHashMap<Channel> channels = new Int2ObjectHashMap<>();
    private final Set<Queue> exclusiveQueues = new LinkedHashSet<>();
    private final ArrayDeque<Long> bodiesBeingSent = new ArrayDeque<>(0);

    private List<Output> outputs = new ArrayList<>();
    private int consumerCount;
    private int forwardedMask;
    private boolean isForceClosed;
    private boolean isMultiplexed;
    private @Nullable Login login;
    private Permission permission = Permission.none("", "");

    public Connection(ClientPeer peer, SessionRecorder recorder, PendingOutputs pendingOutputs, StagingArea staging) {
        this.recorder = recorder;
        this.peer = peer;
        this.account = peer.account();
        this.pendingOutputs = pendingOutputs;
        this.staging = staging;
    }

    public ClientPeer peer() {
        return peer;
    }

    public SessionRecorder recorder() {
        return recorder;
    }

    public MemoryAccount account() {
        return account;
    }

    public void logIn(Login newLogin) {
        account.setHost(newLogin.host().name());
        login = newLogin;
        recorder.connectionChanged();
    }

    public boolean isLoggedIn() {
        return login != null;
    }

    /** Call only while the connection is logged in. */
    public Login login() {
        return requireNonNull(login);
    }

    Permission permission() {
        return permission;
    }

    public void setPermission(Permission changed) {
        permission = changed;
    }

    /** From now on no channel opens, and no body is kept for the peer. */
    public void logOut() {
        login = null;
        recorder.connectionChanged();
        while (!bodiesBeingSent.isEmpty()) {
            splitBodySent();
        }
    }

    /** The broker has closed it out of turn, so a login that is still among its waiting requests has to fail. */
    public void markForceClosed() {
        isForceClosed = true;
    }

    /** From now on it is one shard's part of a client's connection, and a router stands between it and the client. */
    public void markMultiplexed() {
        isMultiplexed = true;
        recorder.connectionChanged();
    }

    /** The shards that its requests have had something forwarded to, which may not have arrived. */
    public int forwardedMask() {
        return forwardedMask;
    }

    public void setForwardedMask(int shards) {
        forwardedMask = shards;
    }

    public boolean isMultiplexed() {
        return isMultiplexed;
    }

    public boolean isForceClosed() {
        return isForceClosed;
    }

    /** Does nothing unless the connection is logged in. */
    public boolean openChannel(int number) {
        if (login != null) {
            addChannel(number, recorder.newId(), staging.newStage()).markChanged();
        }
        return login != null;
    }

    /** Opens a channel, or restores one that an earlier leader opened. */
    public Channel addChannel(int number, long id, long uploadStage) {
        Channel channel = new Channel(this, number, id, pendingOutputs, uploadStage);
        channels.put(number, channel);
        account.add(Channel.BYTES);
        return channel;
    }

    public @Nullable Channel channel(int number) {
        return channels.get(number);
    }

    public List<Channel> channels() {
        return List.copyOf(channels.values());
    }

    /** Whether it has no unacked message, so that losing the connection would requeue nothing. */
    public boolean isIdle() {
        return channels.values().stream().noneMatch(Channel::holdsDeliveries);
    }

    public void remove(Channel channel) {
        channels.remove(channel.number());
        channel.markChanged();
        channel.unacked().close();
        account.add(-Channel.BYTES);
    }

    public int consumerCount() {
        return consumerCount;
    }

    /** Counts a consumer that has started, or with -1, ended. */
    void count(Subscription consumer, int change) {
        consumerCount += change;
        account.add((long) change * consumer.heapBytes());
    }

    public Set<Queue> exclusiveQueues() {
        return exclusiveQueues;
    }

    public void send(Output output) {
        if (output.event() instanceof Event.WithMessage carrier) {
            reserve(carrier.message());
        }
        if (recorder.takes(output)) {
            return;
        }
        if (outputs.isEmpty()) {
            pendingOutputs.markHasOutputs(this);
        }
        outputs.add(output);
    }

    /** A stage for each split message that the peer is still reading from the journal, oldest first. */
    public Collection<Long> bodiesBeingSent() {
        return bodiesBeingSent;
    }

    public void splitBodySent() {
        Long stage = bodiesBeingSent.pollFirst();
        if (stage != null) {
            staging.release(stage);
            recorder.connectionChanged();
        }
    }

    List<Output> takeOutputs() {
        List<Output> taken = outputs;
        outputs = new ArrayList<>();
        return taken;
    }

    private void reserve(Message message) {
        peer.reserve(message);
        if (message.isSplit()) {
            // The message may be gone from its queue long before a slow peer has read its parts.
            long stage = staging.newStage();
            message.annotations().parts().forEach(part -> staging.add(stage, part));
            bodiesBeingSent.addLast(stage);
            recorder.connectionChanged();
        }
    }

    /**
     * The identity and rights of a logged-in connection.
     *
     * @param wantsCancelNotice the client supports consumer cancel notifications
     * @param mayMigrate may publish migrated messages, which can claim any exchange and any {@code x-death} header
     * @param isHome false if another shard has admitted the client, and counts it
     */
    public record Login(
            long id,
            String user,
            VirtualHost host,
            ConnectionOrigin origin,
            long atMillis,
            boolean wantsCancelNotice,
            boolean trusted,
            boolean mayImpersonate,
            boolean mayMigrate,
            boolean isHome) {
        ActorRef actorRef(String consumerTag) {
            return new ActorRef(new Actor(user, origin.label(), consumerTag));
        }
    }
}
