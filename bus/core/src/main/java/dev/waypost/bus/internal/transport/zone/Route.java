package dev.waypost.bus.internal.transport.zone;

import dev.waypost.bus.internal.input.Digest;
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
public record Route(List<BrokerGroupClient> choices, String problem) {
    static Route of(Envelope envelope, List<BrokerGroupClient> clients) {
        String pinned = envelope.header(Headers.BROKER_GROUP);
        if (pinned != null) {
            // A group that blocks publishers still takes decisions.
            return toNamed(
                    pinned,
                    clients,
                    client -> envelope.has(Headers.DECIDES) && client.isBlocked()
                            ? Optional.empty()
                            : outage(client, clients));
        }
        String key = envelope.header(Headers.ORDER_KEY);
        if (key == null) {
            return unkeyed(envelope, clients);
        }
        String groups = envelope.header(Headers.KEYED_GROUPS);
        return groups == null
                ? none("With broker groups and no database, a keyed message needs the setting keyedGroups")
                : toNamed(groupOfKey(key, groups), clients, client -> whyNotReady(client, envelope, clients));
    }

    /** Rendezvous hashing, so neither the order of the names nor the topic affects which group a key gets. */
    private static String groupOfKey(String key, String groups) {
        return !groups.contains(",")
                ? groups
                : Collections.max(
                        List.of(groups.split(",", -1)), Comparator.comparingLong(group -> Digest.number(group, key)));
    }

    private static Route toNamed(
            String name, List<BrokerGroupClient> clients, Function<BrokerGroupClient, Optional<String>> whyNotReady) {
        var named = clients.stream()
                .filter(client -> client.group().name().equals(name))
                .toList();
        return named.isEmpty()
                ? none("It belongs to the broker group " + name + ", which is not in this instance's list")
                : among(named, whyNotReady);
    }

    private static Route unkeyed(Envelope envelope, List<BrokerGroupClient> clients) {
        var candidates = candidates(envelope, clients);
        return candidates.isEmpty()
                ? none(noGroupInZone(envelope))
                : among(candidates, client -> whyNotReady(client, envelope, clients));
    }

    static List<BrokerGroupClient> candidates(Envelope envelope, List<BrokerGroupClient> clients) {
        var local = inPublishersZone(envelope, clients);
        return envelope.has(Headers.FAIL_OVER)
                        && local.stream().allMatch(client -> client.outage().isPresent())
                ? clients.stream().filter(client -> !client.group().draining()).toList()
                : local;
    }

    /** The groups that take the publisher's unkeyed messages and new topics. */
    static List<BrokerGroupClient> inPublishersZone(Envelope envelope, List<BrokerGroupClient> clients) {
        String zone = envelope.header(Headers.ZONE);
        return clients.stream()
                .filter(client -> !client.group().draining()
                        && (zone == null || zone.equals(client.group().zone())))
                .toList();
    }

    public static String noGroupInZone(Envelope envelope) {
        String zone = envelope.header(Headers.ZONE);
        return "There is no broker group" + (zone == null ? "" : " in the zone " + zone) + " that is not draining";
    }

    private static Route among(
            List<BrokerGroupClient> candidates, Function<BrokerGroupClient, Optional<String>> whyNotReady) {
        var ready = new ArrayList<BrokerGroupClient>();
        var problems = new ArrayList<String>();
        candidates.forEach(client -> whyNotReady.apply(client).ifPresentOrElse(problems::add, () -> ready.add(client)));
        Collections.shuffle(ready, ThreadLocalRandom.current());
        return new Route(ready, String.join("; ", problems));
    }

    static Route to(BrokerGroupClient client, List<BrokerGroupClient> clients) {
        return among(List.of(client), it -> outage(it, clients));
    }

    /** A single broker group is always ready, as there is no other to compare its bindings with. */
    private static Optional<String> whyNotReady(
            BrokerGroupClient client, Envelope envelope, List<BrokerGroupClient> clients) {
        return clients.size() == 1 ? Optional.empty() : client.outage().or(() -> client.whyNotReady(envelope));
    }

    /** A single broker group is tried even while it is down, since the send waits for it to connect. */
    private static Optional<String> outage(BrokerGroupClient client, List<BrokerGroupClient> clients) {
        return clients.size() == 1 ? Optional.empty() : client.outage();
    }

    private static Route none(String problem) {
        return new Route(List.of(), problem);
    }
}
