package dev.waypost.history.story;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.roster.Resident;
import dev.waypost.engine.roster.Roster;
import dev.waypost.history.index.Edition;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.BlobReader;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One user's read access to one virtual host's history, as of the moment it was opened. For one thread. */
public final class Reading {
    /** The user tag that allows reading the bodies of messages that have left their queues. */
    static final String TAG = "history";

    private final Desk desk;
    private final Rights rights;
    private final long hostId;
    private final Edition edition;
    private final Evidence evidence;
    private final Contents contents;
    private final KnownQueues queues;

    /** Refuses a user who has no permission in the host. */
    public Reading(Desk desk, BlobReader blobs, Supplier<Edition> editions, String user, String host) {
        record Entrance(long hostId, Rights rights) {}
        Entrance entrance = desk.ask(office -> new Entrance(
                office.hosts().idOf(host), Rights.of(office, office.accounts().requirePermission(user, host))));
        this.desk = desk;
        this.rights = entrance.rights();
        this.hostId = entrance.hostId();
        this.edition = editions.get();
        this.evidence = new Evidence(edition);
        this.contents = new Contents(blobs);
        this.queues = new KnownQueues(desk, permission(), evidence);
    }

    public Desk desk() {
        return desk;
    }

    public Permission permission() {
        return rights.permission();
    }

    /** A hash that changes when the permission changes, or the user's access to the bodies in history. */
    public static long hashOfRights(Office office, Permission permission) {
        Encoder rights = new Encoder().flag(Rights.of(office, permission).hasTag());
        Stream.of(permission.configure(), permission.write(), permission.read())
                .forEach(pattern -> rights.text(pattern.toString()));
        return Fingerprint.of(rights.toByteArray()).high();
    }

    public String host() {
        return permission().host();
    }

    public long hostId() {
        return hostId;
    }

    public Edition edition() {
        return edition;
    }

    public Evidence evidence() {
        return evidence;
    }

    public Contents contents() {
        return contents;
    }

    /** The ids of the queue with this name, and of deleted queues that had it. */
    public Set<Long> queueIds(String name) {
        Set<Long> ids = new HashSet<>(evidence.formerQueues(host(), name));
        ids.addAll(desk.ask(office -> Stream.ofNullable(office.queues().find(host(), name))
                .map(Queue::id)
                .toList()));
        return ids;
    }

    /** The live messages of one queue, or of all if it is null. Delayed ones are listed for every queue and host. */
    public Roster roster(@Nullable String queue, Set<Resident.Spot> spots) {
        if (queue == null) {
            return desk.ask(office -> office.rosterOfHost(host(), spots)).get();
        }
        return desk.ask(office -> office.rosters()
                .of(Stream.ofNullable(office.queues().find(host(), queue)).toList(), spots));
    }

    /**
     * The trace of a stored message; null if this user may not see it.
     *
     * @param residents where it was found in the queues, if it was looked for there
     */
    public @Nullable Story storyOf(Stored stored, List<Resident> residents) {
        return new Biography(this, stored).write(residents);
    }

    KnownQueues queues() {
        return queues;
    }

    boolean hasTag() {
        return rights.hasTag();
    }

    private record Rights(Permission permission, boolean hasTag) {
        static Rights of(Office office, Permission permission) {
            User user = office.accounts().findUser(permission.user());
            return new Rights(
                    permission,
                    user != null && (user.isAdministrator() || user.tags().contains(TAG)));
        }
    }
}
