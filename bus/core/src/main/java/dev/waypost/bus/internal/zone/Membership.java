package dev.waypost.bus.internal.zone;

import dev.waypost.bus.internal.transport.GroupTransport;
import dev.waypost.bus.zone.BrokerGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the clients, and the consumers on them, in step with a list of broker groups that may change. */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private final Supplier<List<BrokerGroup>> list;
    private final Function<BrokerGroup, GroupTransport> connector;
    private final List<SpreadFeed> feeds = new ArrayList<>();
    private volatile List<Member> members = List.of();
    private String lastComplaint = "";
    private boolean closed;

    Membership(Supplier<List<BrokerGroup>> list, Function<BrokerGroup, GroupTransport> connector) {
        this.list = list;
        this.connector = connector;
        this.members = membersFor(list.get());
    }

    List<Member> members() {
        return members;
    }

    synchronized void consume(SpreadFeed feed) {
        feeds.add(feed);
        members.forEach(feed::add);
    }

    /** Reads the list again, and returns whether it has changed. A faulty list is logged and ignored. */
    boolean follow() {
        try {
            var groups = list.get();
            boolean changed = !groups.equals(members.stream().map(Member::group).toList());
            if (changed) {
                change(groups);
            }
            lastComplaint = "";
            return changed;
        } catch (RuntimeException e) {
            if (!lastComplaint.equals(e.toString())) {
                LOG.error("The bus keeps its broker groups, since the new list is faulty: {}", e.getMessage());
            }
            lastComplaint = e.toString();
            return false;
        }
    }

    private synchronized void change(List<BrokerGroup> groups) {
        if (closed) {
            return;
        }
        var before = members;
        var after = membersFor(groups);
        for (var added : after) {
            if (!before.contains(added)) {
                feeds.forEach(feed -> feed.add(added));
                added.start();
            }
        }
        members = after;
        for (var removed : before) {
            if (!after.contains(removed)) {
                feeds.forEach(feed -> feed.remove(removed));
                removed.close();
            }
        }
        LOG.info("The broker groups are now {}", groups);
    }

    private List<Member> membersFor(List<BrokerGroup> groups) {
        BrokerGroup.checkNames(groups.stream().map(BrokerGroup::name).toList());
        // Creating clients checks all addresses before an existing client is changed. Until started, they hold nothing.
        var fresh = groups.stream()
                .map(group -> new Member(group, connector.apply(group)))
                .toList();
        return fresh.stream().map(this::orPresent).toList();
    }

    private Member orPresent(Member fresh) {
        var group = fresh.group();
        for (var present : members) {
            if (present.group().name().equals(group.name())
                    && present.group().zone().equals(group.zone())) {
                present.update(group);
                return present;
            }
        }
        return fresh;
    }

    synchronized void close() {
        closed = true;
        members.forEach(Member::close);
    }
}
