package dev.waypost.bus.zone;

import java.net.URI;
import java.util.Collections;
import java.util.List;

/**
 * A single broker or a cluster, in a zone.
 *
 * @param name ties keyed topics to the group, so it must be the same in every instance, and never change
 * @param nodes {@code amqp://} or {@code amqps://} addresses, which are tried in turn
 * @param draining whether the group is only consumed from, and gets no unkeyed messages and no new topics
 */
public record BrokerGroup(String name, String zone, List<URI> nodes, boolean draining) {
    /** The name and the zone of a broker that is given by its address alone. */
    public static final String DEFAULT = "default";

    public static final int MAX_GROUPS = 60;

    public BrokerGroup {
        checkName("broker group's name", name);
        checkName("zone", zone);
        nodes = List.copyOf(nodes);
        if (nodes.isEmpty()) {
            throw new IllegalArgumentException("The broker group " + name + " has no address");
        }
    }

    public static BrokerGroup of(String name, String zone, URI... nodes) {
        return new BrokerGroup(name, zone, List.of(nodes), false);
    }

    public BrokerGroup toDrain() {
        return new BrokerGroup(name, zone, nodes, true);
    }

    /** The exception does not repeat the value, which may be an address with its password. */
    public static String checkName(String what, String value) {
        if (!value.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) {
            throw new IllegalArgumentException(
                    "A " + what + " is 1 to 64 letters, digits and . _ -, starting with a letter or digit");
        }
        return value;
    }

    /** Checks a list of groups by their names. */
    public static List<String> checkNames(List<String> names) {
        if (names.isEmpty() || names.size() > MAX_GROUPS) {
            throw new IllegalArgumentException("A list has 1 to " + MAX_GROUPS + " broker groups, not " + names.size());
        }
        for (String name : names) {
            if (Collections.frequency(names, checkName("broker group's name", name)) > 1) {
                throw new IllegalArgumentException("The broker group " + name + " is listed twice");
            }
        }
        return List.copyOf(names);
    }

    /** Without the addresses, which hold logins. */
    @Override
    public String toString() {
        return name + " in " + zone + (draining ? " (draining)" : "");
    }
}
