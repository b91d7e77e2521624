package dev.waypost.engine.session;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.budget.Account;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Origin;
import dev.waypost.engine.client.Output;
import dev.waypost.engine.client.Peer;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.topology.VirtualHost;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The engine's state for one client connection, from its first request to its last. */
public final class Connection {
    private final Peer peer;
    private final Account account;
    private final Outgoing outgoing;
    private final Staging staging;
    private final Int2ObjectHashMap<Channel> channels = new Int2ObjectHashMap<>();
    private final Set<Queue> exclusiveQueues = new LinkedHashSet<>();
    /** A stage for each split message that the peer is still reading from the journal, oldest first. */
    private final ArrayDeque<Long> bodiesBeingSent = new ArrayDeque<>(0);

    private List<Output> outputs = new ArrayList<>();
    private int consumerCount;
    private @Nullable Login login;
    private Permission permission = Permission.none("", "");

    public Connection(Peer peer, Outgoing outgoing, Staging staging) {
        this.peer = peer;
        this.account = peer.account();
        this.outgoing = outgoing;
        this.staging = staging;
    }

    public Peer peer() {
        return peer;
    }

    public Account account() {
        return account;
    }

    public void logIn(Login newLogin) {
        account.belongTo(newLogin.host().name());
        login = newLogin;
    }

    public boolean isLoggedIn() {
        return login != null;
    }

    /** Call only while the connection is logged in. */
    public Login login() {
        return requireNonNull(login);
    }

    public Permission permission() {
        return permission;
    }

    public void permit(Permission changed) {
        permission = changed;
    }

    /** From now on no channel opens, and no body is kept for the peer. */
    public void logOut() {
        login = null;
        while (!bodiesBeingSent.isEmpty()) {
            splitBodySent();
        }
    }

    /** Does nothing unless the connection is logged in. */
    public boolean openChannel(int number) {
        if (login != null) {
            channels.put(number, new Channel(this, number, login, outgoing, staging.newStage()));
            account.add(Channel.BYTES);
        }
        return login != null;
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
        channel.unsettled().close();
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
        if (outputs.isEmpty()) {
            outgoing.hasOutputs(this);
        }
        outputs.add(output);
    }

    public void splitBodySent() {
        Long stage = bodiesBeingSent.pollFirst();
        if (stage != null) {
            staging.release(stage);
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
            message.notes().parts().forEach(part -> staging.add(stage, part));
            bodiesBeingSent.addLast(stage);
        }
    }

    /**
     * The identity and rights of a logged-in connection.
     *
     * @param wantsCancelNotice the client supports consumer cancel notifications
     * @param mayMigrate may publish migrated messages, which can claim any exchange and any {@code x-death} header
     */
    public record Login(
            long id,
            String user,
            VirtualHost host,
            Origin origin,
            long atMillis,
            boolean wantsCancelNotice,
            boolean trusted,
            boolean mayImpersonate,
            boolean mayMigrate) {
        Signature signature(String consumerTag) {
            return new Signature(new Party(user, origin.label(), consumerTag));
        }
    }
}
