package dev.waypost.bus.internal.zone;

import dev.waypost.bus.internal.transport.Digest;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/**
 * The broker groups that a message can go to now.
 *
 * @param choices the groups to try, in turn; none if the message has to wait
 * @param problem why there are none
 */
record Route(List<Member> choices, String problem) {
    static Route of(Envelope envelope, List<Member> members) {
        String pinned = envelope.header(Headers.BROKER_GROUP);
        if (pinned != null) {
            // A group that blocks publishers still takes decisions.
            return toNamed(
                    pinned,
                    members,
                    member -> envelope.has(Headers.DECIDES) && member.isBlocked()
                            ? Optional.empty()
                            : outage(member, members));
        }
        String key = envelope.header(Headers.ORDER_KEY);
        if (key == null) {
            return unkeyed(envelope, members);
        }
        String groups = envelope.header(Headers.KEYED_GROUPS);
        return groups == null
                ? none("With broker groups and no database, a keyed message needs the setting keyedGroups")
                : toNamed(groupOfKey(key, groups), members, member -> obstacle(member, envelope, members));
    }

    /** Rendezvous hashing, so neither the order of the names nor the topic affects which group a key gets. */
    private static String groupOfKey(String key, String groups) {
        return !groups.contains(",")
                ? groups
                : Collections.max(
                        List.of(groups.split(",", -1)), Comparator.comparingLong(group -> Digest.number(group, key)));
    }

    private static Route toNamed(String name, List<Member> members, Function<Member, Optional<String>> obstacle) {
        var named = members.stream()
                .filter(member -> member.group().name().equals(name))
                .toList();
        return named.isEmpty()
                ? none("It belongs to the broker group " + name + ", which is not in this instance's list")
                : among(named, obstacle);
    }

    private static Route unkeyed(Envelope envelope, List<Member> members) {
        var candidates = candidates(envelope, members);
        return candidates.isEmpty()
                ? none(noneAtHome(envelope))
                : among(candidates, member -> obstacle(member, envelope, members));
    }

    static List<Member> candidates(Envelope envelope, List<Member> members) {
        var home = atHome(envelope, members);
        return envelope.has(Headers.FAIL_OVER)
                        && home.stream().allMatch(member -> member.outage().isPresent())
                ? members.stream().filter(member -> !member.group().draining()).toList()
                : home;
    }

    /** The groups that take the publisher's unkeyed messages and new topics. */
    static List<Member> atHome(Envelope envelope, List<Member> members) {
        String zone = envelope.header(Headers.ZONE);
        return members.stream()
                .filter(member -> !member.group().draining()
                        && (zone == null || zone.equals(member.group().zone())))
                .toList();
    }

    static String noneAtHome(Envelope envelope) {
        String zone = envelope.header(Headers.ZONE);
        return "There is no broker group" + (zone == null ? "" : " in the zone " + zone) + " that is not draining";
    }

    private static Route among(List<Member> candidates, Function<Member, Optional<String>> obstacle) {
        var ready = new ArrayList<Member>();
        var problems = new ArrayList<String>();
        candidates.forEach(member -> obstacle.apply(member).ifPresentOrElse(problems::add, () -> ready.add(member)));
        Collections.shuffle(ready, ThreadLocalRandom.current());
        return new Route(ready, String.join("; ", problems));
    }

    static Route to(Member member, List<Member> members) {
        return among(List.of(member), it -> outage(it, members));
    }

    /** A single broker group is always ready, as there is no other to compare its bindings with. */
    private static Optional<String> obstacle(Member member, Envelope envelope, List<Member> members) {
        return members.size() == 1 ? Optional.empty() : member.outage().or(() -> member.obstacle(envelope));
    }

    /** A single broker group is tried even while it is down, since the send waits for it to connect. */
    private static Optional<String> outage(Member member, List<Member> members) {
        return members.size() == 1 ? Optional.empty() : member.outage();
    }

    private static Route none(String problem) {
        return new Route(List.of(), problem);
    }
}
