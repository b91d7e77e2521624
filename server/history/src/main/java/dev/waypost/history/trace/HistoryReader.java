package dev.waypost.history.trace;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.api.view.QueueSummary;
import dev.waypost.history.index.HistorySnapshot;
import dev.waypost.store.Store;
import dev.waypost.store.codec.Encoder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One user's read access to one virtual host's history, as of the moment it was opened. For one thread. */
public final class HistoryReader {
    /** The user tag that allows reading the bodies of messages that have left their queues. */
    static final String TAG = "history";

    private final BrokerAccess broker;
    private final Login login;
    private final List<HistorySnapshot> snapshots;
    private final FactFinder factFinder;
    private final MessageReader messages;
    private final VisibleQueues queues;

    /** Refuses a user who has no permission in the host. */
    public HistoryReader(
            BrokerAccess broker, Supplier<List<HistorySnapshot>> snapshotOfEachShard, String user, String host) {
        this.broker = broker;
        this.login = broker.callMetadata(admin -> new Login(
                admin.hosts().idOf(host), admin.accounts().requirePermission(user, host), hasTag(admin, user)));
        this.snapshots = snapshotOfEachShard.get();
        this.factFinder = new FactFinder(snapshots);
        this.messages =
                new MessageReader(broker.stores().stream().map(Store::blobs).toList());
        this.queues = new VisibleQueues(broker, permission(), factFinder);
    }

    public BrokerAccess broker() {
        return broker;
    }

    public Permission permission() {
        return login.permission();
    }

    /** A hash that changes when the permission changes, or the user's access to the bodies in history. */
    public static long hashOfRights(AdminApi admin, Permission permission) {
        Encoder rights = new Encoder().flag(hasTag(admin, permission.user()));
        Stream.of(permission.configure(), permission.write(), permission.read())
                .forEach(pattern -> rights.text(pattern.toString()));
        return IdHash.of(rights.toByteArray()).high();
    }

    public String host() {
        return permission().host();
    }

    public long hostId() {
        return login.hostId();
    }

    public int shardCount() {
        return snapshots.size();
    }

    public HistorySnapshot snapshot(int shard) {
        return snapshots.get(shard);
    }

    /** Whether the facts about the message at an address have left history. */
    public boolean isOld(long address) {
        int shard = Shards.ofAddress(address);
        return shard < snapshots.size()
                ? address < snapshot(shard).start()
                : factFinder.about(address).isEmpty();
    }

    public FactFinder factFinder() {
        return factFinder;
    }

    public MessageReader messages() {
        return messages;
    }

    /** The ids of the queue with this name, and of deleted queues that had it. */
    public Set<Long> queueIds(String name) {
        Set<Long> ids = new HashSet<>(factFinder.formerQueues(host(), name));
        ids.addAll(
                broker.callMetadata(admin -> Stream.ofNullable(admin.messages().findQueue(host(), name))
                        .map(QueueSummary::id)
                        .toList()));
        return ids;
    }

    /**
     * A shard's live messages of one queue, or of all if it is null. Delayed ones are listed for every queue and host.
     */
    public MessageListing listMessages(int shard, @Nullable String queue, Set<ListedMessage.Status> statuses) {
        if (queue == null) {
            return broker.callShard(shard, admin -> admin.messages().listHost(host(), statuses))
                    .get();
        }
        return broker.callShard(shard, admin -> admin.messages().listQueue(host(), queue, statuses));
    }

    /**
     * The trace of a stored message; null if this user may not see it.
     *
     * @param locations where it was found in the queues, if it was looked for there
     */
    public @Nullable MessageTrace traceOf(StoredMessage stored, List<ListedMessage> locations) {
        return new TraceBuilder(this, stored).build(locations);
    }

    VisibleQueues queues() {
        return queues;
    }

    boolean hasTag() {
        return login.hasTag();
    }

    private static boolean hasTag(AdminApi admin, String name) {
        User user = admin.accounts().findUser(name);
        return user != null && (user.isAdministrator() || user.tags().contains(TAG));
    }

    private record Login(long hostId, Permission permission, boolean hasTag) {}
}
